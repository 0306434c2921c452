- id: treestab
  name: treestab
  description: Check that the training data still gives a stable tree.
  language: python
  entry: treestab
  # The data file is named in `args`, so that a change to the settings or the baseline checks it too.
  args: [loo, data.csv]
  pass_filenames: false
  files: '(?i)\.(csv|tsv|tab|txt|dat|data|xlsx|xlsm|xlsb|xls|ods|parquet|pq|toml|json|gz|bz2|xz|zst|zip)$'
