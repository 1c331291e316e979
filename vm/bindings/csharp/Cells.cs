#nullable enable
using System;

namespace Cantrip
{
    /// <summary>
    /// Moves values to and from the VM's cells of 8 bytes. A bool or an id is narrower than its cell, and lies at the
    /// start of it, since every processor that runs .NET games is little-endian.
    /// </summary>
    internal static unsafe class Cells
    {
        /// <summary>The bytes that a value takes in the VM.</summary>
        internal static int SizeOf<T>() where T : unmanaged =>
            typeof(T) == typeof(NoData) ? 0 : Math.Max(sizeof(T), sizeof(long));

        internal static void Read<T>(void* cells, out T value) where T : unmanaged
        {
            value = default;
            if (SizeOf<T>() > 0) value = *(T*)cells;
        }

        /// <summary>The cells must start as zeros.</summary>
        internal static void Write<T>(void* cells, in T value) where T : unmanaged
        {
            if (SizeOf<T>() > 0) *(T*)cells = value;
        }
    }
}
