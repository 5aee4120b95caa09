# frozen_string_literal: true

require_relative "test_helper"

# Problems small enough to solve on paper.
class SolversTest < Minitest::Test
  include TestHelper

  PAIRS = Numo::DFloat[[-1], [-1], [1], [1]].freeze

  def test_median_regression_ignores_an_outlier
    x = Numo::DFloat[[-2], [-1], [0], [1], [2]]
    fitted = MedianRegression.fit(x, Numo::DFloat[1, 3, 50, 7, 9], ["a"])

    assert_close [5, 2, 45], [*fitted.weights.to_a, fitted.objective]
    assert fitted.unique
  end

  def test_of_several_optima_the_centre_is_taken
    fitted = MedianRegression.fit(PAIRS, Numo::DFloat[0, 1, 4, 7], ["a"])

    assert_close [0.5, 0.5, 5.5, 5.5], fitted.predict(PAIRS)
    refute fitted.unique
  end

  def test_the_lasso_shrinks_by_alpha_and_gives_a_copy_nothing
    fitted = Lasso.fit(PAIRS.tile(1, 2), Numo::DFloat[7, 7, 13, 13], %w[a copy], 0.5)

    assert_close [10, 2.5, 0], [fitted.intercept, *fitted.weights.to_a]
  end

  def test_the_discriminant_divides_by_n_and_ties_go_to_the_first_class
    fitted = Discriminant.fit(Numo::DFloat[[-3], [-1], [1], [3]], Numo::Int32[0, 0, 1, 1], ["a"])
    classes, probability = fitted.predict(Numo::DFloat[[0], [0.5]])

    assert_equal [0, 1], classes
    assert_close [0.5, 1 / (1 + Math.exp(-2))], probability
  end

  def test_a_singular_covariance_is_refused
    codes = refusal_codes { Discriminant.fit(PAIRS, Numo::Int32[0, 0, 1, 1], ["a"]) }

    assert_equal ["collinear_features"], codes
  end

  def test_the_null_space_is_at_right_angles_to_every_row
    x = Numo::DFloat[[1, 1, 0], [2, 2, 0], [0, 0, 3]]

    assert_equal 1, Linear.null_space(x).size
    assert_close [0.5, 0.5, 0], Linear.null_space(x).first.square
    assert_close [0, 0, 0], x.dot(Linear.null_space(x).first)
  end
end
