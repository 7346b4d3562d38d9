# frozen_string_literal: true

module Autofixd
  # Stands before Minitest.run.
  module MinitestRun
    # @param args [Array<String>]
    # @return [Boolean]
    def run(args = [])
      Call.around('Minitest') { super(args - ['--fail-fast']) }
    end
  end

  # Stands before the reporter that hands each result to all others, whichever the project chose.
  module MinitestReporter
    # Rails loads the tests only after Minitest.run has begun, so they are narrowed here.
    def start
      ::Minitest::Runnable.runnables.select! { |suite| wanted?(suite) } if Call.current&.narrowed?
      super
    end

    # @param result [Minitest::Result]
    def record(result)
      status = result.passed? ? 'passed' : 'failed'
      status = 'skipped' if result.skipped?
      # A spec's number changes when another is put above it.
      titles = [result.klass, result.name.sub(/\Atest_\d{4}_/, '')]
      output = result.failures.map { |failure| result.skipped? ? failure.message : describe_failure(failure) }
      Call.current&.record(result.source_location.first, titles, status, output.join("\n"))
      super
    end

    private

    def wanted?(suite)
      tests = suite.public_instance_methods.grep(/^test_/).map { |name| suite.instance_method(name) }
      tests.any? { |test| Call.current.wants?(test.source_location&.first.to_s) }
    end

    def describe_failure(failure)
      "#{failure.message}\n    at #{failure.location}"
    end
  end

  PATCHES['Minitest'] = ->(minitest) { minitest.singleton_class.prepend(MinitestRun) }
  PATCHES['Minitest::CompositeReporter'] = ->(reporter) { reporter.prepend(MinitestReporter) }
end
