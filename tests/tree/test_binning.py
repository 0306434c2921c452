import numpy as np
import pytest

from treestab.arrays import sorted_with_order
from treestab.tree.binning import BANDS, bin_rows, bins_for


@pytest.mark.parametrize("seed", range(40))
def test_bins_rise_with_the_codes_and_common_values_have_bands_of_their_own(seed):
    rng = np.random.default_rng(seed)
    size, has_gaps = int(rng.choice([1, 2, 5, 300, 4000, 300_000])), seed % 2 == 1
    codes = np.append(np.arange(1, size + 1 + has_gaps), rng.integers(1, size + 1, 200))
    for common in rng.choice([1, size, size // 2 + 1, min(2, size)], seed % 5):
        codes = np.append(codes, np.full(500 + size // 8, common))
    codes, bins = np.sort(codes).astype(np.uint32), np.empty(len(codes), dtype=np.uint16)
    values_in_bin = bin_rows(codes, size, has_gaps, out=bins)

    assert (np.diff(bins.astype(int)) >= 0).all()
    distinct, first, counts = np.unique(codes, return_index=True, return_counts=True)
    total = bins_for(len(codes))
    assert np.array_equal(values_in_bin, np.minimum(np.bincount(bins[first], minlength=total), 2))
    bands = bins // (total // BANDS)
    for code in [distinct[counts.argmax()]] * (seed % 5 > 0) + [size + 1] * has_gaps:
        assert (codes[bands == bands[codes == code][0]] == code).all()


@pytest.mark.parametrize("spread", [0, 1e-15, 1e-12, 1])
@pytest.mark.parametrize("centre", [0, -1, 1e9])
def test_values_are_sorted_even_where_only_their_last_bits_differ(centre, spread):
    values = centre + spread * max(abs(centre), 1) * np.random.default_rng(0).normal(size=3000)
    order, ordered = sorted_with_order(values)
    assert np.array_equal(ordered, np.sort(values))
    assert np.array_equal(np.sort(order), np.arange(len(values)))
    assert np.array_equal(values[order], ordered)
