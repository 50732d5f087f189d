suppressPackageStartupMessages(library(brms))

# brms has t2 for mgcv's te.
with_t2 <- function(part) {
  if (!is.call(part)) return(part)
  if (identical(part[[1]], quote(te))) part[[1]] <- quote(t2)
  for (i in seq_along(part)[-1]) part[[i]] <- with_t2(part[[i]])
  part
}

# A model as brms takes it: its formula, its rows and its priors.
prepare <- function(model) {
  formula <- with_t2(model$formula)
  y <- eval(formula[[2]], rows)
  weights <- if (is.null(model$weights)) NULL else rows[[model$weights]]
  formula[[2]] <- quote(outcome.)
  if (family == "binomial") {
    rows$trials. <- if (is.matrix(y)) rowSums(y) else if (is.null(weights)) 1 else weights
    y <- if (is.matrix(y)) y[, 1] else round(y * rows$trials.)
    formula[[2]] <- quote(outcome. | trials(trials.))
    weights <- NULL
  }
  rows$outcome. <- if (family == "ordinal") ordered(y) else y
  # brms's own weights multiply the log-likelihood, so precisions go into the dispersion.
  is_linear <- family %in% c("gaussian", "lognormal")
  if (!is.null(weights)) rows$precision. <- log(weights) * if (is_linear) -0.5 else 1
  spread <- c(model$dispersion, if (!is.null(weights)) "offset(precision.)")
  own <- switch(family, gamma = Gamma("log"), negative_binomial = negbinomial(), ordinal = cumulative(), get(family)())
  whole <- bf(formula, family = own, center = is.na(model$Intercept))
  if (length(spread)) whole <- whole + lf(reformulate(spread, if (is_linear) "sigma" else "shape"))

  known <- as.data.frame(default_prior(whole, rows))
  coefficients <- setdiff(colnames(standata(whole, rows)$X), "Intercept")
  stopifnot(length(coefficients) == length(model$b))
  priors <- empty_prior()
  for (i in which(!is.na(model$b))) priors <- priors + set_prior(model$b[i], "b", coefficients[i])
  if (!is.na(model$Intercept)) priors <- priors + set_prior(model$Intercept, "b", "Intercept")
  for (class in intersect(c("sd", "sigma"), known$class)) {
    if (!is.na(model[[class]])) priors <- priors + set_prior(model[[class]], class)
  }
  if ("cor" %in% known$class) priors <- priors + set_prior("lkj(2)", "cor")
  list(formula = whole, data = rows, prior = priors)
}

prepared <- lapply(models, prepare)
names(prepared) <- vapply(models, function(model) model$name, "")
# With the argument --code, the Stan programs are printed and nothing is sampled.
if ("--code" %in% commandArgs(TRUE)) {
  for (one in prepared) print(stancode(one$formula, one$data, prior = one$prior))
} else {
  fits <- lapply(prepared, function(one) brm(one$formula, one$data, prior = one$prior, save_pars = save_pars(all = TRUE)))
  print(fits)
}
