# frozen_string_literal: true

require "rumale/linear_model/logistic_regression"
require_relative "../shared/features"
require_relative "linear"

# Rumale's logistic regression, checked: it says nothing when it overflows or runs out of iterations.
class Logistic
  # The share of the loss that one more Newton step would remove. Sound fits stay under 1e-7.
  UNFINISHED = 1e-5
  WIDEST_ERROR_BAR = 5e-3
  ROUGH = 5e-4

  # `step` leads from the weights to the optimum, by Newton's estimate.
  attr_reader :estimator, :step

  # Where features are nearly collinear the loss is so flat that Rumale stops far off. It is then run on.
  def self.fit(x, y, reg_param, max_iter = 1000, tol: 1e-8)
    estimator = Rumale::LinearModel::LogisticRegression.new(reg_param:, max_iter:, tol:)
    fitted = new(estimator.fit(x, Numo::Int32.cast(y)), x, y, reg_param)
    fitted.step.abs.max > ROUGH && tol > 1e-14 ? fit(x, y, reg_param, max_iter, tol: 1e-14) : fitted
  end

  def initialize(estimator, x, y, reg_param)
    @estimator = estimator
    @step = step_to_optimum(Features.with_intercept(x), y, weights, reg_param)
  end

  # The intercept comes first.
  def weights = Numo::DFloat[estimator.bias_term, *estimator.weight_vec.to_a]

  # The probability of class 1, and how far from it the optimum's can be.
  def predict(x)
    p = estimator.predict_proba(x)[true, estimator.classes.to_a.index(1)]
    margin = estimator.decision_function(x).abs
    error = (expit(margin_error(Features.with_intercept(x)) - margin) - expit(-margin)).abs
    return [p, error] if error.max <= WIDEST_ERROR_BAR

    message = "the logistic fit is too rough for rows so unlike the training rows; raise reg_param"
    raise Refusal.of("not_converged", message)
  end

  # Twice what the step would change, and a little for rows in which its parts cancel.
  def margin_error(design) = (2 * design.dot(step).abs) + (0.1 * design.abs.dot(step.abs))

  def table(names)
    weight_error = (2 * step.abs) + (0.1 * step.abs.max)
    { feature: [Features::INTERCEPT, *names], weight: weights, weight_error: }
  end

  private

  # One Newton step. Refuses weights from which it would still gain much.
  def step_to_optimum(design, y, weights, reg_param)
    margin = design.dot(weights)
    p = expit(margin)
    loss = (softplus(margin) - (y * margin)).sum + (0.5 * reg_param * weights.dot(weights))
    gradient = (p - y).dot(design) + (reg_param * weights)
    step = Linear.solve(Linear.cholesky(hessian(design, p, reg_param)), gradient)
    return -step if 0.5 * gradient.dot(step) <= UNFINISHED * [1, loss].max

    message = "the logistic fit stopped short of its optimum; look for outliers, or raise max_iter"
    raise Refusal.of("not_converged", message)
  end

  def hessian(design, p, reg_param)
    Linear.gram(design, p * (1 - p)) + (reg_param * Numo::DFloat.eye(design.shape[1]))
  end

  def expit(z) = 1 / (1 + Numo::NMath.exp(-z))
  def softplus(z) = z.clip(0, nil) + Numo::NMath.log1p(Numo::NMath.exp(-z.abs))
end
