#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Cantrip
{
    /// <summary>
    /// Makes a world the one that settles the fight. The game carries its messages: each must arrive whole and at least
    /// once, in any order. Inside a callback, only <see cref="Control"/> and <see cref="Dispose"/> may be called.
    /// </summary>
    public sealed unsafe class Server : IDisposable
    {
        private readonly Link link;

        /// <summary>It lasts until it or its world is disposed.</summary>
        public Server(World world, Sender send, ServerOptions options = default)
        {
            link = new Link(world, send, isServer: true);
            (options.Size, options.Send, options.User) = (sizeof(ServerOptions), Receiver.ForMessages, link.User);
            link.Adopt(Native.ct_server_create(World.Begin(), options, out IntPtr made), made);
        }

        public World World => link.World;

        /// <summary>Begins a connection, in place of any that the peer had. Peers count from 1.</summary>
        public Result Connect(uint peer) => World.End(Native.ct_server_connect(link.Begin(), peer));

        /// <summary>The peer's units become the server's again, and their casts are let go.</summary>
        public Result Disconnect(uint peer) => World.End(Native.ct_server_disconnect(link.Begin(), peer));

        /// <summary>Makes a connected peer the authority for a unit's casts. Peer 0 is the server.</summary>
        public Result Control(UnitHandle unit, uint peer) =>
            World.End(Native.ct_server_control(link.Begin(), unit, peer));

        /// <summary>Says how long a message takes one way: half of the round trip.</summary>
        public Result SetLatency(uint peer, Flicks oneWay) =>
            World.End(Native.ct_server_set_latency(link.Begin(), peer, oneWay.Count));

        /// <summary>Keeps a notice from the clients, or sends it again. None means all.</summary>
        public Result Withhold(EventId notice, bool withheld = true) =>
            World.End(Native.ct_server_withhold(link.Begin(), notice, withheld));

        /// <summary>Takes a peer's message. Bad bytes give an error, and do not throw.</summary>
        /// <returns>Any error but <see cref="Result.ErrorScript"/> is reason to drop the peer.</returns>
        public Result Receive(uint peer, ReadOnlySpan<byte> message)
        {
            fixed (byte* start = &MemoryMarshal.GetReference(message))
                return link.EndReceiving(Native.ct_server_receive(link.Begin(), peer, start, message.Length));
        }

        /// <summary>Sends each peer at most one message. Call it after each advance.</summary>
        public Result Flush() => World.End(Native.ct_server_flush(link.Begin()));

        public void Dispose() => link.Dispose();
    }
}
