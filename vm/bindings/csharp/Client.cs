#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Cantrip
{
    /// <summary>
    /// Makes a world show a server's fight, and start its own player's casts at once. That world needs the server's
    /// pack and capacities, and takes only the inputs that press buttons, move units and finish actions.
    /// </summary>
    public sealed unsafe class Client : IDisposable
    {
        private readonly Link link;

        /// <summary>Empties the world. It lasts until it or its world is disposed.</summary>
        public Client(World world, Sender send, ClientOptions options = default)
        {
            link = new Link(world, send, isServer: false);
            (options.Size, options.Send, options.User) = (sizeof(ClientOptions), Receiver.ForMessages, link.User);
            link.Adopt(Native.ct_client_create(World.Begin(), options, out IntPtr made), made);
        }

        public World World => link.World;

        /// <summary>The server's time that this world shows, or null until the server has answered.</summary>
        public Flicks? Time =>
            World.EndWith(Native.ct_client_time(link.Begin())) is long time and not -1 ? new Flicks(time) : null;

        /// <summary>Begins a connection. When the server answers, every unit is despawned and spawned afresh.</summary>
        public Result Connect() => World.End(Native.ct_client_connect(link.Begin()));

        /// <summary>Takes the server's message. Bad bytes give an error, and do not throw.</summary>
        public Result Receive(ReadOnlySpan<byte> message)
        {
            fixed (byte* start = &MemoryMarshal.GetReference(message))
                return link.EndReceiving(Native.ct_client_receive(link.Begin(), start, message.Length));
        }

        /// <summary>Sends the server at most one message.</summary>
        public Result Flush() => World.End(Native.ct_client_flush(link.Begin()));

        /// <summary>The unit that has this <see cref="SpawnOptions.Key"/> on the server, or none.</summary>
        public UnitHandle GetUnit(ulong key) => World.EndWith(Native.ct_client_unit(link.Begin(), key));

        /// <summary>The key of a unit, even of one that has just gone; or 0.</summary>
        public ulong GetKey(UnitHandle unit) => World.EndWith(Native.ct_client_key(link.Begin(), unit));

        /// <summary>Whether the unit's buttons reach the server, and the game may move it.</summary>
        public bool Controls(UnitHandle unit) => World.EndWith(Native.ct_client_controls(link.Begin(), unit));

        /// <summary>Empties the world again.</summary>
        public void Dispose() => link.Dispose();
    }
}
