# Embeds the report's page in cgctl.
$(BUILD)/map/page.c: $(wildcard client/map/page/*) client/map/embed.sh
	@mkdir -p $(@D)
	@sh client/map/embed.sh client/map/page/report.html > $@.part && mv $@.part $@

$(BUILD)/map/page.o: $(BUILD)/map/page.c client/map/page.h
	@$(COMPILE) $(WARNINGS) -c $< -o $@

$(BUILD)/libcgctl.a: $(BUILD)/map/page.o
