# BGZF blocks and BGEN variants are inflated whole, which libdeflate does several times as fast as zlib.
BUILD_PACKAGES += libdeflate-dev
OTHER_LIBS += -ldeflate
