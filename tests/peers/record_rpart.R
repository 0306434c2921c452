# Fits rpart to each trial in a folder, and writes where every row lands. Run by record_rpart.py.
library(rpart)
folder <- commandArgs(trailingOnly = TRUE)[1]
trials <- read.csv(file.path(folder, "trials.csv"), colClasses = c(ordered = "character"))

describe <- function(fit, rows) {
  nodes <- fit$frame
  values <- switch(fit$method,
    class = nodes$yval2[, 1 + length(attr(fit, "ylevels")) + seq_along(attr(fit, "ylevels")), drop = FALSE],
    matrix(nodes$yval))
  # With its node numbers for values, a tree predicts where each row ends.
  numbered <- fit
  numbered$frame$yval <- as.numeric(rownames(nodes))
  ends <- predict(numbered, rows, type = "vector")
  c(paste(sprintf("%.0f", ends), collapse = " "),
    paste(rownames(nodes), nodes$var, apply(values, 1, function(v) paste(sprintf("%.12g", v), collapse = " ")), collapse = ";"))
}

for (i in seq_len(nrow(trials))) {
  trial <- trials[i, ]
  rows <- read.csv(file.path(folder, paste0(trial$name, ".csv")), stringsAsFactors = TRUE, na.strings = "")
  for (name in strsplit(trial$ordered, " ")[[1]]) rows[[name]] <- as.ordered(rows[[name]])
  train <- rows[!is.na(rows$y), ]
  train$weight <- if ("w" %in% names(train)) train$w else 1
  response <- if ("years" %in% names(train)) "cbind(years, y)" else "y"
  formula <- as.formula(paste(response, "~", trial$features))
  given <- Filter(Negate(is.na), as.list(trial[c("minsplit", "minbucket", "cp", "maxdepth")]))
  fit_with <- function(settings) {
    control <- do.call(rpart.control, c(settings, xval = 0))
    rpart(formula, train, weights = weight, method = trial$method, control = control)
  }
  plain <- c(given, maxsurrogate = 0)
  lines <- c(
    describe(fit_with(plain), rows),
    describe(fit_with(modifyList(plain, list(cp = -1))), train),
    describe(fit_with(given), rows)
  )
  writeLines(lines, file.path(folder, paste0(trial$name, ".txt")))
}
cat(as.character(packageVersion("rpart")))
