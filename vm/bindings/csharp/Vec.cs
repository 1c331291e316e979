#nullable enable
using System;

namespace Cantrip
{
    /// <summary>A position or a direction. Y is up and Z is forward.</summary>
    public readonly struct Vec : IEquatable<Vec>
    {
        public Vec(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public double X { get; }
        public double Y { get; }
        public double Z { get; }

        public static bool operator ==(Vec left, Vec right) =>
            left.X == right.X && left.Y == right.Y && left.Z == right.Z;
        public static bool operator !=(Vec left, Vec right) => !(left == right);
        public bool Equals(Vec other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);
        public override bool Equals(object? obj) => obj is Vec other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(X, Y, Z);
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
