"""Put the converted columns of one source together as Records or a Dataset."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.data.convert import Converter
from treestab.data.dataset import Column, Dataset, Origin, Records
from treestab.data.levels import as_text, without_unused_levels
from treestab.data.names import find_name, matching_names
from treestab.data.predictors import Selection, column_like
from treestab.data.response import unusable_rows
from treestab.data.sources import Opened
from treestab.data.text import quote
from treestab.errors import InputError


@dataclass(frozen=True)
class Assembler:
    name: str
    opened: Opened
    converter: Converter

    def find(self, like: Column) -> str:
        """This table's name for a column of the first one."""
        columns = self.opened.table.columns
        if not matching_names(like.name, columns):
            raise InputError(
                f"There is no column {quote(like.name)}, which the first table has. "
                "Add it, rename the one that holds it, or leave it out of both with --ignore."
            )
        return find_name(like.name, columns, "the first table")

    def column_like(self, like: Column) -> Column:
        return column_like(self.converter, self.find(like), like)

    def unused_columns(self, like: Dataset) -> dict[str, str]:
        """Why each column that `like` does not use is set aside."""
        columns = self.opened.table.columns
        used = (*like.predictors, like.response, like.weight, like.exposure, like.labels)
        reasons: dict[str, str | None] = {
            column.name: None for column in used if column is not None
        }
        outcome: dict[str, str | None] = dict.fromkeys(columns, "not in the first table")
        for name, reason in {**reasons, **like.origin.columns_set_aside}.items():
            outcome |= dict.fromkeys(matching_names(name, columns), reason)
        return {name: reason for name, reason in outcome.items() if reason}

    def labels(self, name: str | None) -> Column | None:
        return (
            None if name is None else as_text(self.opened.table.columns[name]).as_categories(name)
        )

    def labels_like(self, like: Dataset) -> Column | None:
        if like.labels is None:
            return None
        names = matching_names(like.labels.name, self.opened.table.columns)
        labels = self.labels(next(iter(names), None))
        return None if labels is None else replace(labels, name=like.labels.name)

    def records(self, selection: Selection, labels: Column | None) -> Records:
        """Every row of the table."""
        table, converter = self.opened.table, self.converter
        origin = Origin(
            self.name,
            self.opened.digest,
            rows_set_aside={"total": np.sort(table.totals)} if table.totals else {},
            columns_set_aside=selection.set_aside,
            notices=(*table.notices, *converter.notices),
            decimal=min(converter.marks) if len(converter.marks) == 1 else None,
            date_orders=converter.date_orders,
        )
        lines = table.lines if self.opened.is_text_file else None
        return Records(origin, tuple(selection.predictors), table.rows, lines, labels)

    def dataset(
        self,
        records: Records,
        response: Column,
        weight: Column | None,
        exposure: Column | None,
        groups: Column | None = None,
    ) -> Dataset:
        """The records that can be fitted."""
        reasons = unusable_rows(self.opened.table, response, weight, exposure)
        data = Dataset(
            **vars(records), response=response, weight=weight, exposure=exposure, groups=groups
        )
        if not reasons:
            return data
        set_aside = {reason: records.rows[rows] for reason, rows in reasons.items()}
        data = data.take(np.flatnonzero(~np.any(list(reasons.values()), axis=0)))
        return replace(
            data,
            origin=replace(data.origin, rows_set_aside={**set_aside, **data.origin.rows_set_aside}),
            predictors=tuple(map(without_unused_levels, data.predictors)),
            response=without_unused_levels(data.response),
        )
