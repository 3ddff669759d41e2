# A new class for each job. Fixed by creating it once.
FIXED = java.lang.Boolean.get_boolean('fixed')

def create_step
  step_class = Class.new # finding
  step_class.class_eval('def apply(value) = value + 1')
  step_class.new
end

def run_job(step) = (1..200).sum { |value| step.apply(value) }

shared_step = create_step
Java::Rounds.serve { run_job(FIXED ? shared_step : create_step) }
