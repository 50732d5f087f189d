# Fits one model for each line of a job list, and prints its log-likelihood and CPU seconds.
# It uses lme4's defaults. With "thorough", a linear model gets the better of two optimisers, and a binomial
# one an inner tolerance tight enough for the Laplace approximation to be evaluated exactly.
suppressPackageStartupMessages(library(lme4))
arguments <- commandArgs(trailingOnly = TRUE)
jobs <- read.delim(arguments[1])
thorough <- list(
  gaussian = list(list(), list(optimizer = "bobyqa", optCtrl = list(maxfun = 2e4))),
  binomial = list(list(optimizer = "bobyqa", optCtrl = list(maxfun = 5e3), tolPwrss = 1e-12, calc.derivs = FALSE))
)

for (i in seq_len(nrow(jobs))) {
  table <- read.csv(jobs$table[i], stringsAsFactors = TRUE, na.strings = "")
  settings <- if (arguments[2] == "thorough") thorough[[jobs$family[i]]] else list(list())
  formula <- as.formula(jobs$formula[i])
  fit <- function(setting) {
    if (jobs$family[i] == "binomial") {
      glmer(formula, table, binomial, control = do.call(glmerControl, setting))
    } else {
      lmer(formula, table, REML = as.logical(jobs$reml[i]), control = do.call(lmerControl, setting))
    }
  }
  likelihood <- function(setting) {
    tryCatch(as.numeric(logLik(suppressMessages(suppressWarnings(fit(setting))))), error = function(e) -Inf)
  }
  seconds <- system.time(best <- max(sapply(settings, likelihood)))
  cat(sprintf("%.6f\t%.3f\n", best, seconds[["user.self"]] + seconds[["sys.self"]]))
}
