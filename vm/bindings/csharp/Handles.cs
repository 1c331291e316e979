#nullable enable
using System;

namespace Cantrip
{
    /// <summary>Names a unit of a world. Copy it freely: once the unit is gone, it is only stale.</summary>
    public readonly struct UnitHandle : IEquatable<UnitHandle>
    {
        public UnitHandle(ulong bits) => Bits = bits;

        /// <summary>No unit. For parts and variables, it is the world itself.</summary>
        public static UnitHandle None => default;
        public ulong Bits { get; }

        public static bool operator ==(UnitHandle left, UnitHandle right) => left.Bits == right.Bits;
        public static bool operator !=(UnitHandle left, UnitHandle right) => left.Bits != right.Bits;
        public bool Equals(UnitHandle other) => this == other;
        public override bool Equals(object? obj) => obj is UnitHandle other && this == other;
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => $"unit {Bits:x}";
    }

    /// <summary>Names an <c>extern action</c> that has started.</summary>
    public readonly struct ActionHandle : IEquatable<ActionHandle>
    {
        public ActionHandle(ulong bits) => Bits = bits;

        public static ActionHandle None => default;
        public ulong Bits { get; }

        public static bool operator ==(ActionHandle left, ActionHandle right) => left.Bits == right.Bits;
        public static bool operator !=(ActionHandle left, ActionHandle right) => left.Bits != right.Bits;
        public bool Equals(ActionHandle other) => this == other;
        public override bool Equals(object? obj) => obj is ActionHandle other && this == other;
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => $"action {Bits:x}";
    }

    /// <summary>Names a cast, buff, projectile or field.</summary>
    public readonly struct EffectHandle : IEquatable<EffectHandle>
    {
        public EffectHandle(ulong bits) => Bits = bits;

        public static EffectHandle None => default;
        public ulong Bits { get; }

        public static bool operator ==(EffectHandle left, EffectHandle right) => left.Bits == right.Bits;
        public static bool operator !=(EffectHandle left, EffectHandle right) => left.Bits != right.Bits;
        public bool Equals(EffectHandle other) => this == other;
        public override bool Equals(object? obj) => obj is EffectHandle other && this == other;
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => $"effect {Bits:x}";
    }
}
