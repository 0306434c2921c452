# Fits rpart to each trial in a folder, and writes what it grew. Run by record_rpart.py.
library(rpart)
folder <- commandArgs(trailingOnly = TRUE)[1]
trials <- read.csv(file.path(folder, "trials.csv"), colClasses = c(levels = "character"))
digits <- function(numbers) paste(sprintf("%.12g", numbers), collapse = " ")

# Each node: its number and values.
nodes_of <- function(fit) {
  classes <- length(attr(fit, "ylevels"))
  values <- if (classes) fit$frame$yval2[, 1 + classes + 1:classes, drop = FALSE] else matrix(fit$frame$yval)
  paste(rownames(fit$frame), apply(values, 1, digits), collapse = ";")
}

# Each split and then its surrogates: the node, the column, and the improvement or agreement.
rules_of <- function(fit) {
  rules <- c()
  first <- 1
  for (i in which(fit$frame$var != "<leaf>")) {
    node <- fit$frame[i, ]
    own <- c(first, first + node$ncompete + seq_len(node$nsurrogate))
    figures <- sprintf("%.6g", fit$splits[own, "improve"])
    rules <- c(rules, paste(rownames(node), rownames(fit$splits)[own], figures))
    first <- first + 1 + node$ncompete + node$nsurrogate
  }
  paste(rules, collapse = ";")
}

# The node in which the fit left each training row; 0 if it set the row aside.
homes_of <- function(fit, train) {
  homes <- rownames(fit$frame)[fit$where[rownames(train)]]
  paste(ifelse(is.na(homes), "0", homes), collapse = " ")
}

# With its node numbers for values, a tree predicts where each row ends.
ends_of <- function(fit, rows) {
  fit$frame$yval <- as.numeric(rownames(fit$frame))
  digits(predict(fit, rows, type = "vector"))
}

for (i in seq_len(nrow(trials))) {
  trial <- trials[i, ]
  rows <- read.csv(file.path(folder, paste0(trial$name, ".csv")), stringsAsFactors = TRUE, na.strings = "")
  for (column in strsplit(strsplit(trial$levels, ";")[[1]], "|", fixed = TRUE)) {
    rows[[column[1]]] <- factor(rows[[column[1]]], column[-(1:2)], ordered = column[2] == "True")
  }
  train <- rows[!is.na(rows$y), ]
  weight <- train[["w"]]  # NULL, as if none were given, where the trial has none
  response <- if ("years" %in% names(train)) "cbind(years, y)" else "y"
  formula <- as.formula(paste(response, "~", trial$features))
  given <- Filter(Negate(is.na), as.list(trial[c("minsplit", "minbucket", "cp", "maxdepth")]))
  fit_with <- function(settings) {
    control <- do.call(rpart.control, c(settings, xval = 0))
    rpart(formula, train, weights = weight, method = trial$method, control = control)
  }
  describe <- function(fit) c(nodes_of(fit), rules_of(fit), homes_of(fit, train))
  fit <- fit_with(given)
  lines <- c(describe(fit), ends_of(fit, rows), describe(fit_with(modifyList(given, list(cp = -1)))))
  writeLines(lines, file.path(folder, paste0(trial$name, ".txt")))
}
cat(as.character(packageVersion("rpart")))
