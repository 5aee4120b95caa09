# frozen_string_literal: true

require "numo/narray"
require_relative "../shared/refusal"

# The linear algebra that the solvers need. Numo has none without LAPACK.
module Linear
  module_function

  # x' diag(weights) x. With the long axis last, Numo runs along memory.
  def gram(x, weights = 1.0)
    columns = x.transpose.dup
    weighted = columns * weights
    size = x.shape[1]
    product = Numo::DFloat.zeros(size, size)
    size.times { |j| product[j, j..] = product[j.., j] = weighted[j.., true].mulsum(columns[j, true], axis: 1) }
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

  # x with l l' x = b, for a vector b.
  def solve(lower, b)
    l = lower.to_a
    x = b.to_a
    x.each_index { |i| x[i] = (x[i] - (0...i).sum { |k| l[i][k] * x[k] }) / l[i][i] }
    (x.size - 1).downto(0) { |i| x[i] = (x[i] - (i + 1...x.size).sum { |k| l[k][i] * x[k] }) / l[i][i] }
    Numo::DFloat.cast(x)
  end
end
