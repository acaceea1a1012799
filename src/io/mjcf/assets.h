/* The files that a document refers to. */
#ifndef TN_IO_MJCF_ASSETS_H
#define TN_IO_MJCF_ASSETS_H

#include "io/mjcf/edit.h"

/* The absolute path of the folder that holds a file, kept in the draft; NULL if memory runs out. */
const char *tn_mjcf_folder_of(const char *file, tn_draft *draft);
/* Where the `file` of a mesh, a texture or the like should be; NULL if memory runs out. */
const char *tn_mjcf_asset_path(tn_mjcf_reader *reader, const xmlNode *asset);
/* The same, but it must be there, and be a regular file. */
tn_status tn_mjcf_find_asset(tn_mjcf_reader *reader, const xmlNode *asset, const char **path);
/* Keep the assets' paths working once the document is written to the editor's path. */
void tn_mjcf_relocate_assets(tn_mjcf_editor *editor);

/* An asset's name, which is by default that of its file without the folder and the extension. NULL if it has
 * neither, or if memory runs out. */
const char *tn_mjcf_asset_name(const xmlNode *asset, tn_draft *draft);
/* Do to the files' names what strippath would, and switch that off. */
void tn_mjcf_strip_paths(tn_mjcf_editor *editor);
/* Name each asset, and give its files as the model that `parent` reads would have to. */
void tn_mjcf_rebase_assets(tn_mjcf_editor *editor, const tn_mjcf_reader *parent);

/* Give an <hfield> elevations[rows][columns], whose first row has the lowest y. */
void tn_mjcf_set_elevations(tn_mjcf_editor *editor, xmlNode *node, int rows, int columns,
                            const double *elevations);
/* Do that for each height field that has been read from a file. */
void tn_mjcf_embed_height_fields(tn_mjcf_editor *editor);

#endif
