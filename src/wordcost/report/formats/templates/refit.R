suppressPackageStartupMessages({
  library(lme4)
  library(splines)
})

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

# One optimiser alone can stop short on slopes of unequal scale, so a second starts where the first stopped.
refit <- function(formula, reml) {
  if (!grepl("|", paste(deparse(formula), collapse = ""), fixed = TRUE)) {
    return(if (is.null(family)) lm(formula, rows) else glm(formula, family, rows))
  }
  limits <- list(xtol_abs = 1e-9, xtol_rel = 1e-7, ftol_abs = 1e-9)
  if (!is.null(family)) {
    control <- function(...) glmerControl(..., tolPwrss = 1e-12, calc.derivs = FALSE)
    first <- glmer(formula, rows, family, control = control("bobyqa", optCtrl = list(maxfun = 2e5)))
    start <- list(theta = getME(first, "theta"), fixef = fixef(first))
    second <- glmer(formula, rows, family, start = start, control = control("nloptwrap", optCtrl = limits))
  } else {
    control <- function(...) lmerControl(..., calc.derivs = FALSE)
    first <- lmer(formula, rows, REML = reml, control = control("nloptwrap", optCtrl = limits))
    start <- list(theta = getME(first, "theta"))
    second <- lmer(formula, rows, REML = reml, start = start, control = control("bobyqa", optCtrl = list(maxfun = 2e5)))
  }
  if (logLik(second) >= logLik(first)) second else first
}

fits <- lapply(models, function(model) refit(model$formula, model$reml))
names(fits) <- vapply(models, function(model) model$name, "")
comparison <- data.frame(
  model = names(fits),
  wordcost = vapply(models, function(model) model$wordcost, 0),
  lme4 = mapply(function(fit, model) as.numeric(logLik(fit, REML = model$reml)), fits, models)
)
comparison$difference <- round(comparison$lme4 - comparison$wordcost, 4)
options(width = 200)
print(comparison, digits = 10, row.names = FALSE)
if (any(abs(comparison$difference) > 0.01)) {
  stop("The log-likelihoods differ by more than 0.01. The higher of two is the nearer to the maximum.", call. = FALSE)
}
cat("The log-likelihoods agree to within 0.01.\n")
