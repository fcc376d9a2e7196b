# Checks that are too slow or too large for `make test`. docs/scaling.md describes them.

TEST_PACKAGES += strace man-db python3-matplotlib git
ifneq ($(filter test-cluster,$(MAKECMDGOALS)),)
TEST_PACKAGES += munge slurmctld slurmd slurm-client slurm-wlm-torque iproute2
endif
CHECK = EVENPCA=$(abspath $(PROGRAM)) $(1) $(PYTHON) -m pytest $(PYTEST_FLAGS)

.PHONY: test-cluster test-install test-large
test-cluster: $(PROGRAM)
	$(call CHECK,tests/cluster/with-slurm.sh) tests/check_schedulers.py
	$(call CHECK,tests/cluster/with-hosts.sh) tests/check_hosts.py

# Two builds would starve the jobs of test-cluster.
test-install: | $(filter deps test-cluster,$(MAKECMDGOALS))
	$(call CHECK) tests/check_sources.py

TIME_PASS = $(BUILD)/tests/cluster/time_pass
$(TIME_PASS): %: %.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

test-large: $(PROGRAM) $(TIME_PASS)
	$(call CHECK) -s tests/check_large.py
