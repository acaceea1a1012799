/* The inputs that a model can take from outside. Those that it takes follow the controls in a row. */
#ifndef TN_MODEL_INPUT_H
#define TN_MODEL_INPUT_H

typedef enum { TN_INPUT_WRENCH, TN_INPUT_JOINT_FORCE, TN_INPUT_POSE, TN_INPUT_KINDS } tn_input_kind;

/* A mocap body's inputs are its pose x y z qw qx qy qz, and then the pose in which it ends the step. */
enum { TN_POSE_QUAT = 3, TN_POSE_SIZE = 7, TN_MOCAP_INPUTS = 2 * TN_POSE_SIZE };

typedef struct {
    int name;
    tn_input_kind kind;
    int element; /* A body, or a dof. */
    int component;
    int column; /* Its place in a row of controls, or -1 if the model does not take it. */
} tn_input;

#endif
