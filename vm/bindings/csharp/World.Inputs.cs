#nullable enable
using System;

namespace Cantrip
{
    // Each input acts at once, inside the call.
    public sealed unsafe partial class World
    {
        /// <summary>Makes a unit, or throws.</summary>
        public UnitHandle Spawn(UnitKindId kind, SpawnOptions options = default)
        {
            Result result = Spawn(kind, options, out UnitHandle unit);
            return unit != UnitHandle.None ? unit : throw new CantripException(result);
        }

        /// <summary>Makes a unit, where the world may be full or may take no inputs.</summary>
        public Result Spawn(UnitKindId kind, SpawnOptions options, out UnitHandle unit)
        {
            options.Size = sizeof(SpawnOptions);
            return End(Native.ct_spawn(Begin(), kind, options, out unit));
        }

        /// <summary>Ends the unit's casts and buffs. It stays readable while anything that it launched lives.</summary>
        public Result Despawn(UnitHandle unit) => End(Native.ct_despawn(Begin(), unit));

        /// <summary>Teaches a skill at a level from 1, or changes the level. Level 0 forgets it.</summary>
        public Result SetSkill(UnitHandle unit, SkillId skill, uint level) =>
            End(Native.ct_set_skill(Begin(), unit, skill, level));

        /// <summary>Teaches a skill that can be cast only while it is in a slot.</summary>
        public Result LearnSkill(UnitHandle unit, SkillId skill, uint level) =>
            End(Native.ct_learn_skill(Begin(), unit, skill, level));

        /// <summary>Puts a known skill in a slot, from 1. No skill empties the slot.</summary>
        public Result SetSlot(UnitHandle unit, uint slot, SkillId skill) =>
            End(Native.ct_set_slot(Begin(), unit, slot, skill));

        /// <summary>Presses a skill's button. It is refused unless the cast starts or is queued.</summary>
        public Result Cast(UnitHandle unit, SkillId skill, CastOptions options = default) =>
            Cast(unit, skill, options, out _);

        /// <summary>Presses a skill's button, and tells what came of it.</summary>
        public Result Cast(UnitHandle unit, SkillId skill, CastOptions options, out CastAnswer answer)
        {
            options.Size = sizeof(CastOptions);
            return End(Native.ct_cast(Begin(), unit, skill, options, out answer));
        }

        /// <summary>Lets a button go, which ends a loop or a held charge. No skill means every cast.</summary>
        public Result LetGo(UnitHandle unit, SkillId skill = SkillId.None) =>
            End(Native.ct_let_go(Begin(), unit, skill));

        /// <summary>Ends a cast at once, running or queued. No skill means every cast.</summary>
        public Result Stop(UnitHandle unit, SkillId skill = SkillId.None) => End(Native.ct_stop(Begin(), unit, skill));

        /// <summary>Applies a buff, or puts on a rune or equipment, with its declared defaults.</summary>
        public Result Apply(UnitHandle unit, BuffId buff, ApplyOptions options = default)
        {
            options.Size = sizeof(ApplyOptions);
            return End(Native.ct_apply(Begin(), unit, buff, options));
        }

        /// <summary>Applies a buff with these arguments. One that is not set is zero, and not its default.</summary>
        public Result Apply<T>(UnitHandle unit, Typed<BuffId, T> buff, in T arguments, ApplyOptions options = default)
            where T : unmanaged
        {
            fixed (T* cells = &arguments)
            {
                options.Arguments = (IntPtr)cells;
                options.ArgumentsSize = sizeof(T);
                return Apply(unit, buff.Id, options);
            }
        }

        /// <summary>Removes every instance of a buff.</summary>
        public Result Remove(UnitHandle unit, BuffId buff) => End(Native.ct_remove(Begin(), unit, buff));

        /// <summary>Raises an event that has no fields.</summary>
        public Result Emit(EventId id) => End(Native.ct_emit(Begin(), id, null, 0));

        /// <summary>Raises an event for the scripts' handlers.</summary>
        public Result Emit<T>(Typed<EventId, T> id, T data) where T : unmanaged => Emit(id, ref data);

        /// <summary>Raises an event, and takes back what its handlers did to its <c>var</c> fields.</summary>
        public Result Emit<T>(Typed<EventId, T> id, ref T data) where T : unmanaged
        {
            fixed (T* cells = &data) return End(Native.ct_emit(Begin(), id.Id, cells, sizeof(T)));
        }

        /// <summary>Sets an attribute's base, to which modifiers then apply, or what a pool holds.</summary>
        public Result SetAttribute(UnitHandle unit, AttributeId attribute, double value) =>
            End(Native.ct_set_attribute(Begin(), unit, attribute, value));

        /// <summary>Moves a unit. Its open hitboxes sweep along the way.</summary>
        public Result SetPosition(UnitHandle unit, Vec position) =>
            End(Native.ct_set_position(Begin(), unit, position));

        /// <summary>Moves a unit, with no sweep.</summary>
        public Result Teleport(UnitHandle unit, Vec position) => End(Native.ct_teleport(Begin(), unit, position));

        public Result SetFacing(UnitHandle unit, Vec direction) => End(Native.ct_set_facing(Begin(), unit, direction));

        /// <summary>Has the world move the unit on each step, this far a second.</summary>
        public Result SetVelocity(UnitHandle unit, Vec velocity) =>
            End(Native.ct_set_velocity(Begin(), unit, velocity));

        /// <summary>Says where the player is pointing, for skills that can be steered. Zero is nowhere.</summary>
        public Result Steer(UnitHandle unit, Vec direction) => End(Native.ct_steer(Begin(), unit, direction));

        /// <summary>Raises a talent by one rank.</summary>
        public Result TakeTalent(UnitHandle unit, TalentId talent, out TalentReply why) =>
            End(Native.ct_take_talent(Begin(), unit, talent, out why));

        /// <summary>Lowers a talent by one rank.</summary>
        public Result RefundTalent(UnitHandle unit, TalentId talent, out TalentReply why) =>
            End(Native.ct_refund_talent(Begin(), unit, talent, out why));

        /// <summary>Refunds a tree, and what depended on it in others. No tree means every tree.</summary>
        public Result ResetTalents(UnitHandle unit, TalentTreeId tree = TalentTreeId.None) =>
            End(Native.ct_reset_talents(Begin(), unit, tree));

        /// <summary>Attaches a part with its declared defaults. No unit means the world.</summary>
        public Result Attach(UnitHandle unit, PartId part) => End(Native.ct_attach(Begin(), unit, part, null, 0));

        /// <summary>Attaches a part with these arguments. One that is not set is zero, and not its default.</summary>
        public Result Attach<T>(UnitHandle unit, Typed<PartId, T> part, in T arguments) where T : unmanaged
        {
            fixed (T* cells = &arguments) return End(Native.ct_attach(Begin(), unit, part.Id, cells, sizeof(T)));
        }

        public Result Detach(UnitHandle unit, PartId part) => End(Native.ct_detach(Begin(), unit, part));

        /// <summary>Disabling a part closes all that it runs, but keeps its variables. Enabling restarts it.</summary>
        public Result Enable(UnitHandle unit, PartId part, bool enabled) =>
            End(Native.ct_enable(Begin(), unit, part, enabled));

        /// <summary>Writes a <c>var</c> or a <c>keep</c>. No unit means the world.</summary>
        public Result SetVariable<T>(UnitHandle unit, Typed<VariableId, T> variable, in T value) where T : unmanaged
        {
            int size = Cells.SizeOf<T>();
            Span<long> room = stackalloc long[size / sizeof(long)];
            room.Clear();
            fixed (long* cells = room)
            {
                Cells.Write(cells, value);
                return End(Native.ct_set_variable(Begin(), unit, variable.Id, cells, size));
            }
        }

        /// <summary>A unit is despawned with its parent. It is refused if it would make a ring.</summary>
        public Result SetParent(UnitHandle unit, UnitHandle parent) => End(Native.ct_set_parent(Begin(), unit, parent));

        /// <summary>Ends an <c>extern action</c>. The script that waits for it goes on at once.</summary>
        public Result FinishAction(ActionHandle action, bool success) =>
            End(Native.ct_finish_action(Begin(), action, success));

        /// <summary>Plays a cast that a server has started, or brings it back into step.</summary>
        /// <returns><see cref="Result.More"/> if it is still behind: call again.</returns>
        public Result Follow(UnitHandle unit, SkillId skill, ServerTime time, CastOptions options = default)
        {
            time.Size = sizeof(ServerTime);
            options.Size = sizeof(CastOptions);
            return End(Native.ct_follow(Begin(), unit, skill, time, options));
        }

        /// <summary>Lets a cast leave the point at which it waits. A decision that comes early is kept.</summary>
        public Result Decide(UnitHandle unit, SkillId skill, Decision decision)
        {
            decision.Size = sizeof(Decision);
            return End(Native.ct_decide(Begin(), unit, skill, decision));
        }
    }
}
