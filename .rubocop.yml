AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  Exclude:
    - ".venv/**/*"
    - "**/vendor/**/*"
    - "**/.parity/**/*"

Style/StringLiterals:
  EnforcedStyle: double_quotes

Layout/LineLength:
  Max: 110

# The twins follow their Python references function for function, formulas and their letters included.
Metrics/AbcSize:
  Max: 45
Metrics/MethodLength:
  Max: 25
Metrics/CyclomaticComplexity:
  Max: 10
Metrics/PerceivedComplexity:
  Max: 10
Metrics/ModuleLength:
  Max: 130
Naming/MethodParameterName:
  MinNameLength: 1
