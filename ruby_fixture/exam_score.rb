# frozen_string_literal: true

require_relative "shared/features"
require_relative "shared/folds"
require_relative "shared/loader"
require_relative "shared/metrics"
require_relative "shared/output"
require_relative "solvers/median_regression"

# Five questions about each student. The last is the exam score, by median regression.
module ExamScore
  INPUTS = %w[train test].freeze
  PARAMS = {}.freeze
  TABLES = %w[fill scaler coefficients optimum predictions submission out_of_fold scores].freeze

  LEVELS = %w[Low Medium High].freeze
  EDUCATION = ["High School", "College", "Postgraduate"].freeze
  NO_YES = Columns::Choice.new(%w[No Yes], nullable: true)
  # The four features that subtasks 1 to 4 ask about may have no gaps.
  FEATURES = {
    "Hours_Studied" => Columns::Number.new(0, 168),
    "Attendance" => Columns::Number.new(0, 100, nullable: true),
    "Parental_Involvement" => Columns::Choice.new(LEVELS, nullable: true),
    "Access_to_Resources" => Columns::Choice.new(LEVELS, nullable: true),
    "Extracurricular_Activities" => NO_YES,
    "Sleep_Hours" => Columns::Number.new(0, 24),
    "Previous_Scores" => Columns::Number.new(0, 100),
    "Motivation_Level" => Columns::Choice.new(LEVELS),
    "Internet_Access" => NO_YES,
    "Tutoring_Sessions" => Columns::Number.new(0, 100, nullable: true),
    "Family_Income" => Columns::Choice.new(LEVELS, nullable: true),
    "Teacher_Quality" => Columns::Choice.new(LEVELS, nullable: true),
    "School_Type" => Columns::Choice.new(%w[Public Private], nullable: true),
    "Peer_Influence" => Columns::Choice.new(%w[Negative Neutral Positive], nullable: true),
    "Physical_Activity" => Columns::Number.new(0, 168, nullable: true),
    "Learning_Disabilities" => NO_YES,
    "Parental_Education_Level" => Columns::Choice.new(EDUCATION, nullable: true),
    "Distance_from_Home" => Columns::Choice.new(%w[Near Moderate Far], nullable: true),
    "Gender" => Columns::Choice.new(%w[Male Female], nullable: true)
  }.freeze
  NAMES = FEATURES.keys.freeze
  LABEL = "Exam_Score"
  COLUMNS = {
    "ID" => Columns::Identifier.new, **FEATURES, LABEL => Columns::Number.new(0, 110), **Folds::FOLD_COLUMN
  }.freeze

  Model = Struct.new(:medians, :scaler, :regression)

  module_function

  def load(inputs) = Loader.load_split(inputs, COLUMNS, LABEL).map { |students| encode(students) }

  # Each word becomes its place in the declared order. Nothing is learnt, and gaps stay.
  def encode(students)
    codes = FEATURES.select { |_, kind| kind.is_a?(Columns::Choice) }.to_h do |name, kind|
      [name, Numo::DFloat.cast(students[name].map { |level| kind.levels.index(level) || Float::NAN })]
    end
    students.assign(codes)
  end

  # Numo's median(nan: true) is wrong on most arrays, so the gaps are taken out first.
  def learn_medians(x)
    known = Array.new(NAMES.size) { |j| x[true, j].to_a.reject(&:nan?) }
    empty = NAMES.select.with_index { |_, j| known[j].empty? }
    raise Refusal.of("missing_value", "is empty in every training row", empty) if empty.any?

    Numo::DFloat.cast(known.map { |values| Numo::DFloat.cast(values).median })
  end

  def fill(x, medians)
    filled = x.dup
    gaps = x.isnan.where
    filled[gaps] = medians[gaps % medians.size] unless gaps.empty?
    filled
  end

  def fit(train)
    x = Features.matrix(train, NAMES)
    medians = learn_medians(x)
    x = fill(x, medians)
    scaler = Features::Scaler.fit(x, NAMES, ddof: 0)
    Model.new(medians, scaler, MedianRegression.fit(scaler.transform(x), train[LABEL], NAMES))
  end

  def predict(model, students)
    x = fill(Features.matrix(students, NAMES), model.medians)
    model.regression.predict(model.scaler.transform_near(x))
  end

  def answer(model, train, test)
    # Summed left to right, so that both languages print the same digits. Array#sum compensates.
    mean_hours = train["Hours_Studied"].cumsum[-1] / train.size
    previous = train["Previous_Scores"].sort.to_a
    motivation = train["Motivation_Level"].to_a.tally
    {
      hours_from_mean: (test["Hours_Studied"] - mean_hours).abs,
      short_sleep: test["Sleep_Hours"].to_a.map { |hours| hours < 7 },
      previous_at_least: test["Previous_Scores"].to_a.map { |score| count_at_least(previous, score) },
      same_motivation: test["Motivation_Level"].to_a.map { |level| motivation.fetch(level, 0) },
      score: predict(model, test)
    }
  end

  def count_at_least(sorted, least) = sorted.size - (sorted.bsearch_index { _1 >= least } || sorted.size)

  def submission(ids, answers)
    subtasks = [
      answers[:hours_from_mean].to_a.map { |hours| Output.number_text(hours) },
      answers[:short_sleep].map { |short| short.to_s.capitalize },
      answers[:previous_at_least],
      answers[:same_motivation],
      Metrics.round_half_even(answers[:score]).to_a.map { |score| Output.number_text(score) }
    ]
    { subtaskID: (1..5).flat_map { [_1] * ids.size }, datapointID: ids * 5, answer: subtasks.flatten }
  end

  # The mean absolute error, raw and rounded.
  def fold_errors(folds, actual, predicted)
    [predicted, Metrics.round_half_even(predicted)].map do |scores|
      Folds.mean_over_folds(folds, Metrics.method(:mean_absolute_error), actual, scores)
    end
  end

  def evaluate(train)
    folds = Folds.shuffled_folds(train)
    score = Numo::DFloat.cast(Folds.out_of_fold(train, folds) { |others, held| predict(fit(others), held) })
    {
      out_of_fold: { ID: train["ID"], fold: folds, score: },
      scores: { metric: %w[mae mae_rounded], value: fold_errors(folds, train[LABEL], score) }
    }
  end

  def run(inputs)
    train, test = load(inputs)
    model = fit(train)
    answers = answer(model, train, test)
    {
      fill: { feature: NAMES, median: model.medians },
      scaler: model.scaler.table,
      coefficients: { feature: [Features::INTERCEPT, *NAMES], weight: model.regression.weights },
      optimum: { objective: [model.regression.objective], unique: [model.regression.unique] },
      predictions: { ID: test["ID"], **answers },
      submission: submission(test["ID"], answers),
      **evaluate(train)
    }
  end
end
