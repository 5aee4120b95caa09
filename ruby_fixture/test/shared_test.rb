# frozen_string_literal: true

require "csv"
require_relative "test_helper"

# The places where Ruby's, Numo's or Rumale's own habit would be wrong.
class SharedTest < Minitest::Test
  include TestHelper

  def test_numbers_are_ascii_decimals_and_nothing_else
    read = { "5." => 5, "-.5" => -0.5, "1.e2" => 100, "5.e-1" => 0.5, "010" => 10, "+1E2" => 100 }

    read.each { |text, value| assert_equal value, Columns.to_number(text), text }
    ["0x1A", "1_0", "nan", "1\n", "\u0664", ".", "1e", "1" * 41].each { assert_nil Columns.to_number(_1), _1 }
  end

  def test_number_text_is_spelt_as_python_spells_it
    assert_equal(%w[7 0 0.1 1e-05 1.5e-07], [7.0, -0.0, 0.1, 1e-5, 1.5e-7].map { Output.number_text(_1) })
  end

  def test_a_written_table_is_read_back_by_a_csv_library
    Tempfile.create do |file|
      Output.write_table(file.path, id: ["a,b", "say \"hi\"\nZo\u00EB"], score: Numo::DFloat[0.1, Float::NAN])

      assert_equal [%w[id score], ["a,b", "0.1"], ["say \"hi\"\nZo\u00EB", nil]],
                   CSV.read(file.path, encoding: "UTF-8")
    end
  end

  def test_halves_round_to_even_and_noise_does_not_decide
    scores = Numo::DFloat[66.5 + 1e-12, 67.5 - 1e-12, 66.50001]

    assert_equal [66, 68, 67], Metrics.round_half_even(scores).to_a
  end

  def test_macro_f1_counts_a_class_that_is_only_predicted
    assert_in_delta 5.0 / 9, Metrics.macro_f1(Numo::Int32[0, 0, 1, 1], Numo::Int32[0, 0, 1, 3]), 1e-12
  end

  def test_medians_skip_gaps_and_average_the_middle_pair
    x = Numo::DFloat[4, Float::NAN, 1, 3, 2].expand_dims(1).tile(1, ExamScore::NAMES.size)

    assert_equal [2.5], ExamScore.learn_medians(x).to_a.uniq
  end

  def test_an_unlisted_level_spills_into_no_other_column
    columns = Features.one_hot(Frame.new("a" => ["y", "new", nil]), "a" => %w[x y])

    assert_equal [[0, 0, 0], [1, 0, 0]], columns.map(&:to_a)
  end
end
