using System;
using Cantrip;

namespace Checks
{
    /// <summary>A server and one client, whose messages take no time and make no garbage.</summary>
    internal sealed class Connection : IDisposable
    {
        internal const uint Player = 3;

        private readonly byte[] wire = new byte[1 << 16];
        private int size;

        internal Connection(World world)
        {
            Server = new Server(world, Carry, new() { MaxPeers = Player, Shortening = Shortening.Never });
            Client = new Client(new World(world.Pack), Carry);
            Server.Connect(Player);
            Client.Connect();
        }

        internal Server Server { get; }
        internal Client Client { get; }
        internal uint LastPeer { get; private set; }

        public void Dispose()
        {
            Server.Dispose();
            Client.World.Dispose();
        }

        internal void Play(Flicks frame, int frames)
        {
            for (int i = 0; i < frames; i++)
            {
                Client.Flush();
                if (size > 0) Server.Receive(Player, Take());
                Server.World.Advance(frame);
                Server.Flush();
                if (size > 0) Client.Receive(Take());
                Client.World.Advance(frame);
            }
        }

        private void Carry(uint peer, ReadOnlySpan<byte> message)
        {
            message.CopyTo(wire);
            (size, LastPeer) = (message.Length, peer);
        }

        private ReadOnlySpan<byte> Take()
        {
            var message = new ReadOnlySpan<byte>(wire, 0, size);
            size = 0;
            return message;
        }
    }
}
