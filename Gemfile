# frozen_string_literal: true

source "https://rubygems.org"

gem "csv", "~> 3.3"
gem "minitest", "~> 5.27"
gem "rumale-linear_model", "0.28.1"
gem "rumale-model_selection", "0.28.1"
gem "rumale-preprocessing", "0.28.1"
