#include "catalogue.h"

#include <glob.h>
#include <limits.h>

#include "require.h"

enum { PUBLISHED_STEPS = 250 };

static const recipe NAMED[] = {
    {"box", BOXES, 500, .write = write_thrown_box},
    {"stack", BOXES, 500, .write = write_stack, .bodies = 10},
    {"hopper", ROBOTS, 500, .published = "gymnasium/hopper.xml", .make_euler = true},
    {"ant", ROBOTS, 500, .published = "gymnasium/ant.xml", .make_euler = true},
    {"go2", ROBOTS, 500, .published = "menagerie/unitree_go2/phys_scene.xml"},
    {"humanoid", ROBOTS, 500, .published = "mujoco/humanoid.xml"},
    {"go2_on_terrain", TERRAIN, 500, .published = "menagerie/unitree_go2/phys_go2.xml", .stands = true},
    {"heap", HEAPS, 500, .write = write_heap, .bodies = 20},
    {"harsh_heap", HEAPS, 500, .write = write_harsh_heap, .bodies = 20},
    {"pile_10", PYRAMIDS, 100, .write = write_pile, .bodies = 10},
    {"pile_100", PYRAMIDS, 100, .write = write_pile, .bodies = 100},
    {"pile_300", PYRAMIDS, 10, .write = write_pile, .bodies = 300},
    {"drop_10", DROPS, 300, .write = write_tumbling_pile, .bodies = 10},
    {"drop_100", DROPS, 300, .write = write_tumbling_pile, .bodies = 100},
    {"tower_10", TOWERS, 50, .write = write_tower, .bodies = 10},
    {"tower_100", TOWERS, 50, .write = write_tower, .bodies = 100},
    {"chain_10", CHAINS, 500, .write = write_chain, .bodies = 10},
    {"chain_100", CHAINS, 200, .write = write_chain, .bodies = 100},
    {"apart_10", APART, 100, .write = write_separate_boxes, .bodies = 10},
    {"apart_100", APART, 100, .write = write_separate_boxes, .bodies = 100},
    {"apart_1000", APART, 100, .write = write_separate_boxes, .bodies = 1000},
};
enum { NAMED_COUNT = sizeof NAMED / sizeof *NAMED };

/* gymnasium/ant.xml is gymnasium/ant, and menagerie/unitree_go2/phys_scene.xml is menagerie/unitree_go2. */
static const char *name_of(const char *path) {
    const char *second_slash = strchr(strchr(path, '/') + 1, '/');
    char *name = strndup(path, (size_t)((second_slash ? second_slash : strrchr(path, '.')) - path));
    require(name != NULL, "memory", NULL);
    return name;
}

const recipe *list_scenes(const char *model_folder) {
    static const char *const PATTERNS[] = {"dm_control/*.xml", "gymnasium/*.xml",
                                           "menagerie/*/phys_scene*.xml", "mujoco/*.xml"};
    static glob_t found;
    for (size_t k = 0; k < sizeof PATTERNS / sizeof *PATTERNS; k++) {
        char pattern[PATH_MAX];
        (void)snprintf(pattern, sizeof pattern, "%s/%s", model_folder, PATTERNS[k]);
        require(glob(pattern, k ? GLOB_APPEND : 0, NULL, &found) == 0, pattern,
                "no file matches; give DATA=folder, which docs/developing.md describes");
    }
    recipe *recipes =
        memcpy(new_zeros(NAMED_COUNT + (int)found.gl_pathc, sizeof *recipes), NAMED, sizeof NAMED);
    for (size_t k = 0; k < found.gl_pathc; k++) {
        const char *path = found.gl_pathv[k] + strlen(model_folder) + 1;
        recipes[NAMED_COUNT + k] = (recipe){name_of(path), PUBLISHED, PUBLISHED_STEPS, .published = path};
    }
    return recipes;
}
