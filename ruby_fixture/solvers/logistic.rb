# frozen_string_literal: true

require "rumale/linear_model/logistic_regression"
require_relative "../shared/features"
require_relative "linear"

# Rumale's logistic regression, checked: it says nothing when it overflows or runs out of iterations.
class Logistic
  # The share of the loss that one more Newton step would remove. Sound fits stay under 1e-7.
  UNFINISHED = 1e-5

  # No weight is further than `weight_error` from the optimum.
  attr_reader :estimator, :weight_error

  def self.fit(x, y, reg_param, max_iter = 1000)
    estimator = Rumale::LinearModel::LogisticRegression.new(reg_param:, max_iter:, tol: 1e-8)
    new(estimator.fit(x, Numo::Int32.cast(y)), x, y, reg_param)
  end

  def initialize(estimator, x, y, reg_param)
    @estimator = estimator
    @weight_error = distance_to_optimum(Features.with_intercept(x), y, weights, reg_param)
  end

  # The intercept comes first.
  def weights = Numo::DFloat[estimator.bias_term, *estimator.weight_vec.to_a]

  # The probability of class 1, and how far from it the optimum's can be.
  def predict(x)
    p = estimator.predict_proba(x)[true, estimator.classes.to_a.index(1)]
    margin = estimator.decision_function(x).abs
    slack = weight_error * (1 + x.abs.sum(axis: 1))
    [p, expit(slack - margin) - expit(-slack - margin)]
  end

  def table(names)
    { feature: [Features::INTERCEPT, *names], weight: weights, weight_error: [weight_error] * weights.size }
  end

  private

  # Twice the longest part of a Newton step. Refuses weights from which that step still gains much.
  def distance_to_optimum(design, y, weights, reg_param)
    margin = design.dot(weights)
    p = expit(margin)
    loss = (softplus(margin) - (y * margin)).sum + (0.5 * reg_param * weights.dot(weights))
    gradient = (p - y).dot(design) + (reg_param * weights)
    step = Linear.solve(Linear.cholesky(hessian(design, p, reg_param)), gradient)
    return 2 * step.abs.max if 0.5 * gradient.dot(step) <= UNFINISHED * [1, loss].max

    message = "the logistic fit stopped short of its optimum; look for outliers, or raise max_iter"
    raise Refusal.of("not_converged", message)
  end

  def hessian(design, p, reg_param)
    Linear.gram(design, p * (1 - p)) + (reg_param * Numo::DFloat.eye(design.shape[1]))
  end

  def expit(z) = 1 / (1 + Numo::NMath.exp(-z))
  def softplus(z) = z.clip(0, nil) + Numo::NMath.log1p(Numo::NMath.exp(-z.abs))
end
