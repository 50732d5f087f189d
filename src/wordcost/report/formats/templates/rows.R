library(splines)

# Under Rscript the table is found beside this file; otherwise make its folder the working directory.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script) && !file.exists(file)) dirname(gsub("~+~", " ", script[1], fixed = TRUE)) else "."
rows <- read.delim(file.path(folder, file), colClasses = types, na.strings = character(), encoding = "UTF-8")
for (name in names(types)[types == "character"]) {
  levels <- unique(rows[[name]])
  rows[[name]] <- factor(rows[[name]], levels[order(tolower(levels), method = "radix")])
}

# What a wordcost formula may call that R lacks, or takes otherwise.
center <- function(x) x - mean(x)
relevel <- function(x, ref) {
  is_place <- is.numeric(ref) && !is.numeric(x) && ref %in% seq_len(nlevels(factor(x)))
  stats::relevel(factor(x), if (is_place) ref else as.character(ref))
}
C <- function(x, contr = "treatment") {
  x <- factor(x)
  contr <- sub("^contr[.]", "", contr)
  coding <- switch(contr, treatment = contr.treatment, sum = contr.sum, helmert = contr.helmert, sdif = MASS::contr.sdif)
  contrasts(x) <- coding(levels(x))
  x
}
