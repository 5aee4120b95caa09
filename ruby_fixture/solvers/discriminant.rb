# frozen_string_literal: true

require_relative "../shared/features"
require_relative "linear"

# Linear discriminant analysis on standardised features, with a pooled covariance divided by n.
class Discriminant
  # The weights grow as this share shrinks, and their rounding error as its square.
  OWN_VARIANCE = 1e-4

  # Both have a row for each class. The weights are its log odds against the first, intercept first.
  attr_reader :means, :weights

  def self.fit(...) = new(...)

  def initialize(x, classes, names)
    members = (0..classes.max).map { |number| classes.eq(number).where }
    @means = Features.stack(members.map { |rows| x[rows, true].mean(axis: 0) }).transpose.dup
    covariance = Linear.gram(x - means[classes, true]) / classes.size
    message = "follows from the class and other features, so the covariance is nearly singular; remove it"
    Linear.require_independent(covariance, names, message, OWN_VARIANCE)
    scores = class_scores(Linear.cholesky(covariance), members.map(&:size))
    @weights = scores - scores[0, true]
  end

  # The likeliest class and its probability. Classes within 1e-9 tie, and the first wins.
  def predict(x)
    scores = Features.with_intercept(x).dot(weights.transpose)
    odds = Numo::NMath.exp(scores - scores.max(axis: 1, keepdims: true))
    p = (odds / odds.sum(axis: 1, keepdims: true)).to_a
    best = p.map(&:max)
    [p.zip(best).map { |row, most| row.index { |each| each >= most - 1e-9 } }, best]
  end

  private

  def class_scores(lower, sizes)
    rows = sizes.each_with_index.map do |size, number|
      slopes = Linear.solve(lower, means[number, true])
      [Math.log(size) - (slopes.dot(means[number, true]) / 2), *slopes.to_a]
    end
    Numo::DFloat.cast(rows)
  end
end
