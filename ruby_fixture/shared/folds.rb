# frozen_string_literal: true

require "rumale/model_selection/k_fold"
require_relative "columns"

# Cross-validation. A fold is a number for each training row.
module Folds
  FOLDS = 5
  FOLD_COLUMN = { "fold" => Columns::Code.new(0, 20, fault: "out_of_range", optional: true) }.freeze

  module_function

  # The file's own folds, or else those of a shuffled KFold, which scikit-learn draws alike.
  def shuffled_folds(train)
    return Numo::Int32.cast(train["fold"]) if train.names.include?("fold")
    raise Refusal.of("empty_cohort", "#{FOLDS} folds need as many training rows") if train.size < FOLDS

    folds = Numo::Int32.zeros(train.size)
    splitter = Rumale::ModelSelection::KFold.new(n_splits: FOLDS, shuffle: true, random_seed: 0)
    splitter.split(folds).each.with_index(1) { |(_, held_out), number| folds[held_out] = number }
    folds
  end

  # The file's own folds, or else: shuffle, group by class, deal in turn. The libraries' own differ.
  def stratified_folds(train, classes, repeats)
    return [shuffled_folds(train)] if train.names.include?("fold")

    Array.new(repeats) do |seed|
      order = Array(0...train.size).shuffle(random: Random.new(seed))
      folds = Numo::Int32.zeros(train.size)
      folds[order.group_by { |row| classes[row] }.sort.flat_map(&:last)] = (folds.dup.seq % FOLDS) + 1
      folds
    end
  end

  # For every row, what the block says of it when given the other folds and its own.
  def out_of_fold(train, folds)
    numbers = folds.to_a.uniq.sort
    raise Refusal.of("empty_cohort", "cross-validation needs at least two folds", ["fold"]) if numbers.one?

    numbers.each_with_object([]) do |number, predicted|
      held_out, others = folds.eq(number).where2.map(&:to_a)
      part = yield(train.take(others), train.take(held_out))
      held_out.zip(part.to_a) { |row, value| predicted[row] = value }
    rescue Refusal => e
      raise e.within("without fold #{number}")
    end
  end

  def mean_over_folds(folds, metric, a, b)
    scores = folds.to_a.uniq.map { |number| metric.call(a[folds.eq(number)], b[folds.eq(number)]) }
    scores.sum / scores.size
  end
end
