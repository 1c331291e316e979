/* Rigs: where a unit's sockets are, from the baked motion of the animation that it is playing. Nothing is stepped: a
 * pose is sampled when it is asked for, at that exact time. */
#include "space.h"

static const RigRow *rig_of(const ct_world *world, uint32_t unit) {
    return &world->pack->rigs[world->pack->units[cti_details(world, unit)->kind].rig];
}

/* How far into its motion the clip that holds a pose is. */
static Posture posture_of(const ct_world *world, const Hold *hold) {
    const Task *clip = cti_clip_around(world, cti_task(world, hold->task));
    ct_time played = clip->kind ? cti_nearest_flick(cti_product((double)cti_clip_time(world, clip), hold->amount)) : 0;
    ct_time length = world->pack->constants[world->pack->motions[hold->what].length].time;
    if (hold->amount < 0) played = cti_time_sum(length, played);
    return (Posture){.motion = hold->what, .time = hold->variety ? cti_time_remainder(played, length) : played};
}

uint32_t cti_find_motion(const ct_world *world, uint32_t unit, uint32_t name) {
    RowSpan motions = rig_of(world, unit)->motions;
    for (uint32_t motion = motions.first; motion < motions.first + motions.count; motion++)
        if (world->pack->motions[motion].name == name) return motion;
    return 0;
}

bool cti_hold_pose(ct_world *world, Task *frame, uint32_t unit, uint32_t name, double speed, bool loops) {
    uint32_t motion = cti_find_motion(world, unit, name);
    Hold *hold = motion ? cti_new_hold(world, frame, HOLD_POSE, motion) : NULL;
    if (!hold) return !motion;
    hold->unit = unit;
    hold->amount = speed;
    hold->variety = loops;
    hold->next = cti_details(world, unit)->poses;
    cti_details(world, unit)->poses = cti_hold_index(world, hold);
    cti_retain_unit(world, unit);
    return true;
}

void cti_drop_pose(ct_world *world, const Hold *hold) {
    Details *details = cti_details(world, hold->unit);
    if (details->poses == cti_hold_index(world, hold)) {
        details->last_posture = posture_of(world, hold);
        details->last_posture_ended = world->state->now;
    }
    cti_unlink_hold(world, &details->poses, hold);
    cti_release_unit(world, hold->unit);
}

/* Keys are a time and then the value. */
static void sample_channel(const ct_pack *pack, const ChannelRow *channel, ct_time time, ct_value *transform) {
    uint32_t stride = 1 + cti_channel_width(channel->part), low = 0, high = channel->keys.count / stride;
    const ct_value *keys = pack->constants + channel->keys.first;
    for (uint32_t count = high; count && high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(keys[(size_t)middle * stride].time <= time ? &low : &high) = middle;
    }
    const ct_value *before = keys + (size_t)low * stride,
                   *after = (low + 1) * stride < channel->keys.count ? before + stride : before;
    double span = (double)after->time - (double)before->time,
           share = span > 0 && time > before->time ? ((double)time - (double)before->time) / span : 0;
    if (channel->part == CT_PART_ROTATION)
        cti_write_rotation(transform + channel->part,
                           cti_rotation_between(cti_read_rotation(before + 1), cti_read_rotation(after + 1), share));
    else
        cti_write_vec(transform + channel->part, cti_between(cti_read_vec(before + 1), cti_read_vec(after + 1), share));
}

/* Channels are sorted by node. */
static void sample_node(const ct_pack *pack, uint32_t node, Posture posture, ct_value transform[CT_TRANSFORM_CELLS]) {
    RowSpan channels = pack->motions[posture.motion].channels;
    uint32_t first = channels.first, end = first + channels.count;
    cti_copy_cells(transform, pack->constants + pack->nodes[node].rest.first, CT_TRANSFORM_CELLS);
    for (uint32_t high = end; first < high;) {
        uint32_t middle = first + (high - first) / 2;
        if (pack->channels[middle].node < node)
            first = middle + 1;
        else
            high = middle;
    }
    for (; first < end && pack->channels[first].node == node; first++)
        sample_channel(pack, &pack->channels[first], posture.time, transform);
}

uint32_t cti_find_node(const ct_world *world, uint32_t unit, uint32_t name) {
    RowSpan nodes = rig_of(world, unit)->nodes;
    for (uint32_t node = nodes.first; node < nodes.first + nodes.count; node++)
        if (world->pack->nodes[node].name == name) return node;
    return 0;
}

bool cti_is_in_ending_clip(const ct_world *world, const Task *frame) {
    const Task *clip = cti_clip_around(world, frame);
    return clip->due && (clip->flags & TASK_DECIDED || clip->state == TASK_CLOSED);
}

Pose cti_node_pose(const ct_world *world, uint32_t unit, uint32_t node, bool ending) {
    const Details *details = cti_details(world, unit);
    Posture posture = {0};
    if (ending && details->last_posture.motion && details->last_posture_ended == world->state->now)
        posture = details->last_posture;
    else if (details->poses)
        posture = posture_of(world, cti_hold(world, details->poses));
    Pose pose = {{0, 0, 0}, NO_ROTATION};
    for (ct_value local[CT_TRANSFORM_CELLS]; node; node = world->pack->nodes[node].parent) {
        sample_node(world->pack, node, posture, local);
        ct_vec scale = cti_read_vec(local + CT_PART_SCALE), at = pose.position;
        Rotation rotation = cti_normal_rotation(cti_read_rotation(local + CT_PART_ROTATION));
        at = (ct_vec){cti_product(at.x, scale.x), cti_product(at.y, scale.y), cti_product(at.z, scale.z)};
        pose = cti_pose_within((Pose){cti_read_vec(local + CT_PART_POSITION), rotation}, (Pose){at, pose.rotation});
    }
    return pose;
}
