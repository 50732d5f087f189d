suppressPackageStartupMessages(library(lme4))
is_linear <- family %in% c("gaussian", "lognormal")

# One optimiser alone can stop short on slopes of unequal scale, so a second starts where the first stopped.
in_lme4 <- function(formula, reml) {
  if (!has_groups(formula)) {
    return(if (is_linear) lm(formula, rows, weights = .weights) else glm(formula, family, rows, weights = .weights))
  }
  limits <- list(xtol_abs = 1e-9, xtol_rel = 1e-7, ftol_abs = 1e-9)
  if (!is_linear) {
    control <- function(...) glmerControl(..., tolPwrss = 1e-12, calc.derivs = FALSE)
    first <- glmer(formula, rows, family, weights = .weights, control = control("bobyqa", optCtrl = list(maxfun = 2e5)))
    start <- list(theta = getME(first, "theta"), fixef = fixef(first))
    second <- glmer(formula, rows, family, weights = .weights, start = start, control = control("nloptwrap", optCtrl = limits))
  } else {
    control <- function(...) lmerControl(..., calc.derivs = FALSE)
    first <- lmer(formula, rows, REML = reml, weights = .weights, control = control("nloptwrap", optCtrl = limits))
    start <- list(theta = getME(first, "theta"))
    second <- lmer(formula, rows, REML = reml, weights = .weights, start = start,
                   control = control("bobyqa", optCtrl = list(maxfun = 2e5)))
  }
  if (logLik(second) >= logLik(first)) second else first
}

# glmmTMB's own weights multiply the log-likelihood, so precisions go into the dispersion.
in_glmmtmb <- function(formula, reml) {
  own <- switch(family, gamma = Gamma("log"), negative_binomial = glmmTMB::nbinom2(), gaussian())
  precision <- if (is_linear) ~ . + offset(-log(.weights) / 2) else ~ . + offset(log(.weights))
  spread <- update(if (is.null(dispersion)) ~1 else dispersion, precision)
  from <- function(start) glmmTMB::glmmTMB(formula, rows, own, dispformula = spread, REML = reml, start = start)
  first <- from(NULL)
  if (!is_linear) return(first)
  # It starts every parameter at 0, from where it can lose its way to times in ms. lme4's fit is a nearer start.
  plain <- in_lme4(formula, reml)
  start <- list(beta = if (has_groups(formula)) fixef(plain) else coef(plain))
  start$betadisp <- replace(0 * glmmTMB::fixef(first)$disp, 1, log(sigma(plain)))
  second <- from(start)
  if (isTRUE(second$fit$objective < first$fit$objective)) second else first
}

in_ordinal <- function(formula) {
  rows$.rating <- ordered(eval(formula[[2]], rows))
  formula[[2]] <- quote(.rating)
  if (has_groups(formula)) ordinal::clmm(formula, data = rows) else ordinal::clm(formula, data = rows)
}

in_mgcv <- function(formula, reml) {
  if (family == "ordinal" || !is.null(dispersion)) return(NULL)
  own <- switch(family, gamma = Gamma("log"), negative_binomial = mgcv::nb(), lognormal = gaussian(), get(family)())
  mgcv::gam(formula, own, rows, weights = .weights, method = if (reml) "REML" else "ML")
}

has_groups <- function(formula) "|" %in% all.names(formula)

refit <- function(model) {
  formula <- model$formula
  if (family == "lognormal") formula[[2]] <- call("log", formula[[2]])
  if (model$smooth) in_mgcv(formula, model$reml)
  else if (family == "ordinal") in_ordinal(formula)
  else if (family %in% c("gamma", "negative_binomial") || !is.null(dispersion)) in_glmmtmb(formula, model$reml)
  else in_lme4(formula, model$reml)
}

# mgcv's logLik is conditional on the smooths; its score is minus the marginal one.
# glmmTMB's is NA at a singular fit, whose Hessian is not positive definite; its objective is still minus the likelihood.
likelihood <- function(fit, model) {
  if (is.null(fit)) return(NA)
  own <- if (model$smooth) -fit$gcv.ubre[[1]]
  else if (inherits(fit, "glmmTMB")) -fit$fit$objective
  else if (inherits(fit, "lm")) logLik(fit, REML = model$reml)
  else logLik(fit)
  as.numeric(own) - if (family == "lognormal") sum(log(eval(model$formula[[2]], rows))) else 0
}

fits <- lapply(models, refit)
names(fits) <- vapply(models, function(model) model$name, "")
same <- vapply(models, function(model) model$same && (!model$smooth || (is_linear && is.null(dispersion))), TRUE)
comparison <- data.frame(
  model = names(fits),
  wordcost = vapply(models, function(model) model$wordcost, 0),
  R = mapply(likelihood, fits, models)
)
comparison$difference <- round(comparison$R - comparison$wordcost, 4)
options(width = 200)
print(comparison, digits = 10, row.names = FALSE)
if (!all(same)) {
  cat("mgcv has only a similar model, or none, for:", paste(names(fits)[!same], collapse = "; "), "\n")
}
if (!isTRUE(all(abs(comparison$difference[same]) <= 0.01))) {
  stop("The log-likelihoods differ by more than 0.01. The higher of two is the nearer to the maximum.", call. = FALSE)
}
cat(if (all(same)) "The log-likelihoods" else "The others' log-likelihoods", "agree to within 0.01.\n")
