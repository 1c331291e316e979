#nullable enable
using System;

namespace Cantrip
{
    /// <summary>
    /// A quick copy of a world, to be written over again and again. The VM trusts its bytes, so they are not shown.
    /// For a disk or a network, use <see cref="World.Save()"/>.
    /// </summary>
    public sealed class Snapshot
    {
        /// <summary>Makes an empty one, with room for so many bytes. It grows when it must.</summary>
        public Snapshot(int capacity = 0) => Room = new byte[capacity];

        /// <summary>The bytes in use.</summary>
        public int Size { get; internal set; }

        internal byte[] Room { get; private set; }

        internal void MakeRoom(int needed)
        {
            Room = new byte[Math.Max(needed, unchecked(needed + needed / 2))];
            Size = 0;
        }
    }
}
