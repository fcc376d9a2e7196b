# `make study` checks `above_noise` and the verdicts of `evenpca sensitivity` on simulated cohorts,
# prints the tables of docs/methods.md and docs/sensitivity.md, and fails if a figure misses its bar.

STUDY_RUNS ?= 100

.PHONY: study
study: $(PROGRAM)
	$(PYTHON) tests/study/noise_study.py $(PROGRAM) --runs $(STUDY_RUNS) --jobs $(JOBS)
	$(PYTHON) tests/study/verdict_study.py $(PROGRAM) --runs $(STUDY_RUNS) --jobs $(JOBS)
