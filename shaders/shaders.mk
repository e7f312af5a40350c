# Embeds every kernel in the daemon. The text that the driver sees, whose line numbers a compile log gives, is kept
# under $(BUILD)/shaders.
KERNELS := $(sort $(shell find shaders -name '*.comp'))
EXPANDED_KERNELS := $(addprefix $(BUILD)/,$(KERNELS))
SHADER_FOLDERS := $(addsuffix /.,$(shell find shaders -type d))

# The C preprocessor expands a kernel, because GLSL has no includes and NVIDIA's preprocessor loses some nested macros.
$(BUILD)/shaders/%.comp: shaders/%.comp $(shell find shaders -name '*.h') shaders/shaders.mk
	@mkdir -p $(@D)
	@grep -E '^#(version|extension)' $< > $@.part
	@sed -E 's/^#(version|extension).*//' $< | $(CC) -E -P -w -undef -nostdinc -U__STDC_HOSTED__ -DGL_core_profile -I. -x c - >> $@.part
	@mv $@.part $@

# The folders change when a kernel is removed.
$(BUILD)/shaders/sources.c: $(EXPANDED_KERNELS) $(SHADER_FOLDERS) shaders/embed.sh
	@mkdir -p $(@D)
	@sh shaders/embed.sh $(@D) $(KERNELS:shaders/%.comp=%) > $@.part && mv $@.part $@

$(BUILD)/shaders/sources.o: $(BUILD)/shaders/sources.c daemon/gpu/sources.h
	$(COMPILE) $(WARNINGS) -c $< -o $@

$(BUILD)/libcgd.a: $(BUILD)/shaders/sources.o

.PHONY: lint-shaders
lint-shaders: $(EXPANDED_KERNELS)
	@for kernel in $^; do log=$$(glslangValidator -l -DCG_ON_SOFTWARE=0 -DCG_GROUP_COHERENT=coherent $$kernel) || { echo "$$log"; exit 1; }; done
