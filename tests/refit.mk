REFIT = $(BUILD)/tests/tools/refit
$(REFIT): %: %.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

test: $(if $(filter yes,$(MPI)),$(REFIT))
