# Fits one model for each line of a job list, and prints its log-likelihood and CPU seconds.
# The peer is lme4; for a smooth, mgcv's bam; for ratings, ordinal; and for what lme4 lacks or gets wrong, glmmTMB.
# Each has its defaults. With "thorough", a linear model gets the better of two optimisers, and a binomial
# one an inner tolerance tight enough for the Laplace approximation to be evaluated exactly.
suppressPackageStartupMessages(library(lme4))
arguments <- commandArgs(trailingOnly = TRUE)
jobs <- read.delim(arguments[1], na.strings = "")
thorough <- list(
  gaussian = list(list(), list(optimizer = "bobyqa", optCtrl = list(maxfun = 2e4))),
  binomial = list(list(optimizer = "bobyqa", optCtrl = list(maxfun = 5e3), tolPwrss = 1e-12, calc.derivs = FALSE))
)

for (i in seq_len(nrow(jobs))) {
  job <- jobs[i, ]
  table <- read.csv(job$table, stringsAsFactors = TRUE, na.strings = "")
  formula <- as.formula(job$formula)
  is_thorough <- arguments[2] == "thorough" && job$peer == "lme4"
  if (job$peer != "lme4") loadNamespace(job$peer)
  likelihood <- function(setting) {
    if (job$peer == "mgcv") return(-mgcv::bam(formula, data = table, discrete = TRUE)$gcv.ubre)
    if (job$peer == "ordinal") return(logLik(ordinal::clmm(update(formula, ordered(.) ~ .), data = table)))
    if (job$peer == "glmmTMB") {
      own <- switch(job$family, gamma = Gamma("log"), negative_binomial = glmmTMB::nbinom2(), lognormal = gaussian(), get(job$family)())
      jacobian <- if (job$family == "lognormal") -sum(log(eval(formula[[2]], table))) else 0
      if (job$family == "lognormal") formula <- update(formula, log(.) ~ .)
      fit <- glmmTMB::glmmTMB(formula, table, own, dispformula = as.formula(if (is.na(job$dispersion)) "~ 1" else job$dispersion))
      return(jacobian - fit$fit$objective)  # logLik is NA wherever the Hessian is singular.
    }
    if (job$family == "binomial") return(logLik(glmer(formula, table, binomial, control = do.call(glmerControl, setting))))
    logLik(lmer(formula, table, REML = as.logical(job$reml), control = do.call(lmerControl, setting)))
  }
  attempt <- function(setting) {
    tryCatch(max(as.numeric(suppressMessages(suppressWarnings(likelihood(setting)))), -Inf, na.rm = TRUE), error = function(e) -Inf)
  }
  seconds <- system.time(best <- max(sapply(if (is_thorough) thorough[[job$family]] else list(list()), attempt)))
  cat(sprintf("%.6f\t%.3f\n", best, seconds[["user.self"]] + seconds[["sys.self"]]))
}
