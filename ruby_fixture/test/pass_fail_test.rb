# frozen_string_literal: true

require_relative "test_helper"

# What no golden can vouch for.
class PassFailTest < Minitest::Test
  include TestHelper

  def setup
    @train, _, @holdout = PassFail.load("students" => case_file("pass_fail/students"))
  end

  def fit(train = @train) = PassFail.fit(train, 0.1, 1000)

  def run_case(name)
    PassFail.run({ "students" => case_file("pass_fail/#{name}") }, reg_param: 0.1, max_iter: 1000)
  end

  def test_statistics_come_from_the_training_rows_alone
    assert_equal [12, 6], [@train.size, @holdout.size]
    assert_close [69.1667, 5.5833], fit.scaler.mean, 5e-5
    assert_close [18.4875, 3.2879], fit.scaler.std, 5e-5
  end

  def test_prediction_leaves_the_statistics_unchanged
    model = fit
    before = model.scaler.table.transform_values(&:to_a)
    together, = PassFail.predict(model, @holdout)
    alone, = PassFail.predict(model, @holdout.take([1]))

    assert_equal before, model.scaler.table.transform_values(&:to_a)
    assert_equal together[1], alone[0]
  end

  def test_a_mixed_cohort_is_refused
    assert_raises(ArgumentError) { fit(@train.assign("cohort" => (["train"] * 11) + ["holdout"])) }
    assert_raises(ArgumentError) { PassFail.choose_threshold(fit, @holdout) }
  end

  def test_the_probability_is_of_passing_whichever_label_comes_first
    [@train, @train.take(11.downto(0).to_a)].each do |train|
      p_pass, = PassFail.predict(fit(train), @holdout)

      assert_operator p_pass[0], :<, 0.01
      assert_operator p_pass[-1], :>, 0.99
    end
  end

  def test_a_probability_on_the_threshold_passes
    assert_equal [0, 1], PassFail.decide(Numo::DFloat[0.8.prev_float, 0.8], 0.8).to_a
  end

  def test_the_recorded_counts
    confusion = run_case("students")[:confusion]

    assert_equal %w[p>=0.5 p>=0.8 always_pass], confusion[:rule]
    assert_equal [4, 5, 4], confusion[:tp].zip(confusion[:tn]).map(&:sum)
  end

  def test_a_constant_is_refused_whatever_its_rounding_noise
    [0.0, 0.1, 1.0 / 3, 39.7].each do |constant|
      train = @train.assign("practice_hours" => Numo::DFloat.new(12).fill(constant))

      assert_equal(["constant_feature"], refusal_codes { fit(train) })
    end
  end

  def test_an_overflow_in_rumale_is_refused
    assert_equal(["not_converged"], refusal_codes { run_case("overflow") })
  end

  def test_running_out_of_iterations_is_refused
    assert_equal(["not_converged"], refusal_codes { PassFail.fit(@train, 0.1, 2) })
  end
end
