# frozen_string_literal: true

require "rumale/linear_model/lasso"
require_relative "../shared/features"
require_relative "linear"

# The lasso on standardised features: mean squared error / 2 + alpha * sum(|weights|).
class Lasso
  ITERATIONS = 20_000
  # Rumale's descent is slow, and a short one usually finds the weights that are not zero.
  QUICK = 1e-2
  THOROUGH = 1e-9

  attr_reader :intercept, :weights

  def self.fit(...) = new(...)

  def initialize(x, y, names, alpha)
    @intercept = y.mean
    covariance = Linear.gram(x) / y.size
    correlation = (y - intercept).dot(x) / y.size
    @weights = begin
      optimum(covariance, correlation, names, alpha, QUICK)
    rescue Refusal
      optimum(covariance, correlation, names, alpha, THOROUGH)
    end
  end

  def predict(x) = x.dot(weights) + intercept

  private

  def optimum(covariance, correlation, names, alpha, tol)
    kept = distinct_columns(covariance)
    rough = Numo::DFloat.zeros(names.size)
    rough[kept] = descend(covariance[kept, kept], correlation[kept], alpha, tol)
    weights = refine(rough, covariance, correlation, names, alpha)
    pull = correlation - covariance.dot(weights)
    require_optimal(weights[kept], pull[kept], alpha)
    require_unique(covariance, kept.select { |j| pull[j].abs >= alpha - 1e-8 }, names)
    weights
  end

  # Copies of one feature could share its weight in any proportion, so the first takes it all.
  def distinct_columns(covariance)
    rows = covariance.to_a
    rows.each_index.reject { |j| rows[j].first(j).any? { |r| r**2 > 1 - Linear::OWN_VARIANCE } }
  end

  # Rumale reads every row at every step. A square root of the covariance poses the same problem in one row
  # for each feature. Rumale sums the squared errors, so on the rows themselves it would need n * alpha.
  def descend(covariance, correlation, alpha, tol)
    lower = Linear.cholesky(covariance, 1e-13)
    rank = lower.diagonal.ne(0).where
    target = Linear.invert_lower(lower[rank, rank]).dot(correlation[rank])
    Rumale::LinearModel::Lasso.new(reg_param: alpha, fit_bias: false, max_iter: ITERATIONS, tol:)
                              .fit(lower[true, rank].transpose.dup, target).weight_vec
  end

  # Descent finds which weights are not zero long before it finds their values. Those have a formula.
  def refine(rough, covariance, correlation, names, alpha)
    active = (rough.abs > 1e-9).where.to_a
    require_unique(covariance, active, names)
    weights = rough.new_zeros
    return weights if active.empty?

    shrunk = correlation[active] - (alpha * rough[active].sign)
    weights[active] = Linear.solve(Linear.cholesky(covariance[active, active]), shrunk)
    weights
  end

  # At the optimum, one more step of soft thresholding moves nothing.
  def require_optimal(weights, pull, alpha)
    return if ((pull - (weights + pull).clip(-alpha, alpha)).abs <= 1e-8).all?

    raise Refusal.of("not_converged", "the lasso did not reach its optimum; raise alpha")
  end

  def require_unique(covariance, tied, names)
    message = "ties with other features, so the lasso has no single optimum; add rows or raise alpha"
    Linear.require_independent(covariance[tied, tied], names.values_at(*tied), message) if tied.any?
  end
end
