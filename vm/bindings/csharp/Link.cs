#nullable enable
using System;

namespace Cantrip
{
    /// <summary>Carries a message, whose bytes are valid until it returns. The server is peer 0.</summary>
    public delegate void Sender(uint peer, ReadOnlySpan<byte> message);

    /// <summary>The life of a native server or client. Its world destroys it, once no call is running.</summary>
    internal sealed class Link
    {
        private readonly Receiver receiver;
        private readonly Sender send;
        private readonly bool isServer;
        private IntPtr handle;

        internal Link(World world, Sender send, bool isServer)
        {
            World = world ?? throw new ArgumentNullException(nameof(world));
            this.send = send ?? throw new ArgumentNullException(nameof(send));
            this.isServer = isServer;
            if (world.Link is not null)
                throw new CantripException(Result.ErrorArgument, "the world already has a server or a client");
            receiver = world.ReceiverFor(World.Purpose.Messages);
        }

        internal World World { get; }
        internal bool IsDisposed { get; private set; }
        internal IntPtr User => receiver.User;

        /// <summary>Ends the call that was to make it. If that throws, the world is left with no link.</summary>
        internal void Adopt(Result result, IntPtr made)
        {
            handle = made;
            if (made != default) (World.Link, receiver.Handler) = (this, send);
            try { World.EndDone(result); }
            catch
            {
                Dispose();
                throw;
            }
        }

        /// <summary>As <see cref="World.Begin"/>.</summary>
        internal IntPtr Begin()
        {
            if (IsDisposed) throw new ObjectDisposedException(isServer ? nameof(Server) : nameof(Client));
            World.Begin();
            return handle;
        }

        /// <summary>A late or empty message is the network's doing, and no wrong call.</summary>
        internal Result EndReceiving(Result result) =>
            result == Result.ErrorArgument ? World.EndWith(result) : World.End(result);

        internal void Dispose()
        {
            IsDisposed = true;
            if (World.Link == this) receiver.Handler = null;
            World.Settle();
        }

        internal void Destroy()
        {
            if (isServer) Native.ct_server_destroy(handle);
            else Native.ct_client_destroy(handle);
        }
    }
}
