#nullable enable
using System;

namespace Cantrip
{
    // Ids count from 1, and belong to one pack. They are enums so that they can be constants, and cases of a switch.

    /// <summary>A string of the pack. <see cref="Pack.Name{TId}(TId)"/> gives its text.</summary>
    public enum StringId : uint { None }

    /// <summary>A kind of unit. One that is in a world is a <see cref="UnitHandle"/>.</summary>
    public enum UnitKindId : uint { None }

    /// <summary>A skill.</summary>
    public enum SkillId : uint { None }

    /// <summary>A buff, a rune or a piece of equipment.</summary>
    public enum BuffId : uint { None }

    /// <summary>An attribute or a pool.</summary>
    public enum AttributeId : uint { None }

    /// <summary>A state, or a machine's as <c>machine.state</c>.</summary>
    public enum StateId : uint { None }

    /// <summary>A tag.</summary>
    public enum TagId : uint { None }

    /// <summary>An event that the library or a script declares.</summary>
    public enum EventId : uint { None }

    /// <summary>A kind of clip.</summary>
    public enum ClipId : uint { None }

    /// <summary>A track.</summary>
    public enum TrackId : uint { None }

    /// <summary>An <c>extern action</c>.</summary>
    public enum ActionId : uint { None }

    /// <summary>An <c>extern fn</c>.</summary>
    public enum QueryId : uint { None }

    /// <summary>A kind of projectile.</summary>
    public enum ProjectileId : uint { None }

    /// <summary>A kind of field.</summary>
    public enum FieldId : uint { None }

    /// <summary>A talent.</summary>
    public enum TalentId : uint { None }

    /// <summary>A tree of talents.</summary>
    public enum TalentTreeId : uint { None }

    /// <summary>A part, machine, behavior, trigger, graph or dialogue.</summary>
    public enum PartId : uint { None }

    /// <summary>A variable: <c>name</c> of the world, or <c>holder.name</c>.</summary>
    public enum VariableId : uint { None }

    /// <summary>An id, tied to the type of what goes with it. It converts to the plain id.</summary>
    /// <typeparam name="TId">The type of the plain id.</typeparam>
    /// <typeparam name="TData">The struct of its arguments, a variable's type, or the delegate of a query.</typeparam>
    public readonly struct Typed<TId, TData> where TId : unmanaged, Enum
    {
        /// <summary>For generated files, and for an id that was found by name. The layout must be the pack's.</summary>
        public Typed(TId id) => Id = id;

        public TId Id { get; }

        public static implicit operator TId(Typed<TId, TData> typed) => typed.Id;

        public override string ToString() => Id.ToString();
    }

    /// <summary>Stands for the arguments or the result of a query that has none.</summary>
    public readonly struct NoData
    {
    }

    internal static class Kinds
    {
        /// <summary>By <see cref="Kind"/>.</summary>
        internal static readonly Type[] IdTypes =
        {
            typeof(StringId), typeof(UnitKindId), typeof(SkillId), typeof(BuffId), typeof(AttributeId),
            typeof(StateId), typeof(TagId), typeof(EventId), typeof(ClipId), typeof(TrackId),
            typeof(ActionId), typeof(QueryId), typeof(ProjectileId), typeof(FieldId), typeof(TalentId),
            typeof(TalentTreeId), typeof(PartId), typeof(VariableId),
        };

        internal static Kind Of<TId>()
        {
            int kind = Array.IndexOf(IdTypes, typeof(TId));
            return kind >= 0 ? (Kind)kind : throw new ArgumentException($"{typeof(TId)} is not a type of id.");
        }
    }
}
