# test_ranks_agree.py measures each rank from outside.
TEST_PACKAGES += time
