#include "support/mjcf.h"
#include "support/scratch.h"

TestSuite(io_mjcf_loose_xml, IN_SCRATCH_FOLDER);

/* Every liberty at once. The geom is on line 6. */
#define LOOSE(size)                                                                                          \
    "\n<?xml version='1.0'\nencoding='utf-8'?>\n"                                                            \
    "<mujoco model='R&D'><!---- it's -- 90\xb0 <body> ---><![CDATA[ <!-- ]]>\n"                              \
    "<worldbody> this & that\n"                                                                              \
    "<geom name='a<b&c&amp;d>\"e'size=\"" size "\"friction='0.5'/></worldbody></mujoco>"

Test(io_mjcf_loose_xml, what_mujoco_accepts_loads_and_saves) {
    write_file("loose.xml", LOOSE("2"));
    for (int pass = 0; pass < 2; pass++) {
        tn_model *model = NULL;
        assert_ok(tn_model_load("loose.xml", &model, &err));
        assert_near(parameter_of(model, "geom.a<b&c&d>\"e.size.0"), 2, 0);
        assert_near(parameter_of(model, "geom.a<b&c&d>\"e.friction"), 0.5, 0);
        assert_ok(tn_model_save(model, "loose.xml", &err));
        tn_model_free(model);
    }
}

Test(io_mjcf_loose_xml, lines_keep_their_numbers) {
    tn_model *model = NULL;
    assert_refused(tn_model_parse(LOOSE("-2"), &model, &err), "<text>:6: ");
}

Test(io_mjcf_loose_xml, a_file_cut_short_anywhere_is_refused) {
    char text[] = LOOSE("2");
    for (size_t length = strlen(text); length-- > 0;) {
        text[length] = '\0';
        tn_model *model = NULL;
        cr_assert_eq(tn_model_parse(text, &model, NULL), TN_BAD_INPUT, "%s", text);
    }
}
