# frozen_string_literal: true

require "numo/narray"
require_relative "../shared/refusal"

# Whether a problem has one answer; and the linear algebra that Numo lacks without LAPACK.
module Linear
  # The least of a feature's variance that must be its own: ten orders of magnitude above rounding noise.
  OWN_VARIANCE = 1e-6

  module_function

  # Of standardised columns, those that the earlier ones determine.
  def dependent_columns(covariance, own = OWN_VARIANCE) = cholesky(covariance, own).diagonal.to_a.map(&:zero?)

  def require_independent(covariance, names, message, own = OWN_VARIANCE)
    dependent = names.zip(dependent_columns(covariance, own)).select(&:last).map(&:first)
    raise Refusal.of("collinear_features", message, dependent) if dependent.any?
  end

  # A list of orthonormal vectors that every row of x is at right angles to.
  def null_space(x)
    projector = Numo::DFloat.eye(x.shape[1])
    row_space(x).each { |unit| projector -= unit.outer(unit) }
    row_space(projector, 1e-3)
  end

  # Gram-Schmidt, longest row first.
  def row_space(x, floor = 1e-8)
    basis = []
    while (lengths = Numo::NMath.sqrt(x.square.sum(axis: 1))).max > floor
      basis << (x[lengths.max_index, true] / lengths.max)
      x -= x.dot(basis.last).expand_dims(1) * basis.last
    end
    basis
  end

  # x' diag(weights) x. With the long axis last, Numo runs along memory.
  def gram(x, weights = 1.0)
    columns = x.transpose.dup
    weighted = columns * weights
    product = Numo::DFloat.zeros(x.shape[1], x.shape[1])
    x.shape[1].times do |j|
      product[j, j..] = product[j.., j] = weighted[j.., true].mulsum(columns[j, true], axis: 1)
    end
    product
  end

  # The lower triangle l with l l' = a. A column whose pivot is at most `floor` is left as zeros.
  def cholesky(a, floor = 0.0)
    rest = a.dup
    lower = Numo::DFloat.zeros(*a.shape)
    a.shape[0].times do |j|
      next if rest[j, j] <= floor

      column = rest[j.., j] / Math.sqrt(rest[j, j])
      lower[j.., j] = column
      rest[j.., j..] -= column.expand_dims(1) * column
    end
    lower
  end

  def invert_lower(lower)
    inverse = Numo::DFloat.eye(lower.shape[0])
    lower.shape[0].times do |i|
      inverse[i, true] -= lower[i, 0...i].expand_dims(1).mulsum(inverse[0...i, true], axis: 0) if i.positive?
      inverse[i, true] /= lower[i, i]
    end
    inverse
  end

  # x with l l' x = b, for a vector b.
  def solve(lower, b)
    l = lower.to_a
    x = b.to_a
    x.each_index { |i| x[i] = (x[i] - (0...i).sum { |k| l[i][k] * x[k] }) / l[i][i] }
    (x.size - 1).downto(0) { |i| x[i] = (x[i] - (i + 1...x.size).sum { |k| l[k][i] * x[k] }) / l[i][i] }
    Numo::DFloat.cast(x)
  end
end
