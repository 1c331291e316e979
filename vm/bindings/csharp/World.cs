#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Cantrip
{
    /// <summary>
    /// One fight, which one thread uses at a time. A wrong call throws a <see cref="CantripException"/>. What can
    /// happen in a sound game, such as a refusal, a stale handle or a full pool, is an input's <see cref="Result"/>.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        private IntPtr handle;
        private int depth; // of the calls that are running: a callback can make more
        private List<Exception>? thrownInCallbacks;

        /// <summary>Makes a world at time 0, with no units. It keeps its pack alive.</summary>
        public World(Pack pack, WorldOptions options = default)
        {
            Pack = pack ?? throw new ArgumentNullException(nameof(pack));
            options.Size = sizeof(WorldOptions);
            RequireMade(Native.ct_world_create(pack.Retain(), options, out handle), default);
        }

        private World(Pack pack, ReadOnlySpan<byte> replay, ReplayOptions options)
        {
            Pack = pack ?? throw new ArgumentNullException(nameof(pack));
            IntPtr problem = default;
            options.Size = sizeof(ReplayOptions);
            options.Problem = (IntPtr)(&problem);
            fixed (byte* start = &MemoryMarshal.GetReference(replay))
                RequireMade(Native.ct_replay_open(pack.Retain(), start, replay.Length, options, out handle), problem);
        }

        /// <summary>Frees a world that was never disposed.</summary>
        ~World() => Close();

        public Pack Pack { get; }
        public Flicks Now => new(EndWith(Native.ct_now(Begin())));

        internal bool IsDisposed { get; private set; }

        /// <summary>The world's server or client.</summary>
        internal Link? Link { get; set; }

        private IntPtr Handle => IsDisposed ? throw new ObjectDisposedException(nameof(World)) : handle;

        /// <summary>Runs all that is due within the span, each thing at its exact time.</summary>
        /// <returns>With <see cref="Result.More"/> less time has passed: see <see cref="Now"/>.</returns>
        public Result Advance(Flicks span) => End(Native.ct_advance(Begin(), span.Count));

        /// <summary>
        /// Frees the world, and its server or client. Inside a callback, no more callbacks run, and the memory goes
        /// when the outermost call returns.
        /// </summary>
        public void Dispose()
        {
            GC.SuppressFinalize(this);
            Close();
        }

        /// <summary>Each native call lies between this and an <c>End</c>, with nothing else that could throw.</summary>
        internal IntPtr Begin()
        {
            IntPtr world = Handle;
            depth++;
            return world;
        }

        /// <summary>Ends a call, and throws if it was a wrong one.</summary>
        internal Result End(Result result) =>
            EndWith(result) is Result.ErrorArgument or Result.ErrorBusy ? throw new CantripException(result) : result;

        /// <summary>Ends a call that must have done its work.</summary>
        internal void EndDone(Result result, IntPtr problem = default)
        {
            if (EndWith(result) is not (Result.Ok or Result.ErrorScript))
                throw new CantripException(result, Native.Text(problem));
        }

        internal T EndWith<T>(T value)
        {
            depth--;
            Settle();
            return value;
        }

        internal void ThrowLater(Exception thrown) => (thrownInCallbacks ??= new List<Exception>()).Add(thrown);

        /// <summary>Does what must wait until no frame of the VM is on the stack.</summary>
        internal void Settle()
        {
            if (depth > 0) return;
            if (Link is { } link && (link.IsDisposed || IsDisposed))
            {
                depth++;
                link.Destroy();
                Link = null;
                depth--;
            }
            if (IsDisposed && handle != default) Destroy();
            if (thrownInCallbacks is not { } thrown) return;
            thrownInCallbacks = null;
            if (thrown.Count == 1) ExceptionDispatchInfo.Capture(thrown[0]).Throw();
            throw new AggregateException(thrown);
        }

        private void RequireMade(Result result, IntPtr problem)
        {
            if (handle != default) return;
            Pack.Release();
            throw new CantripException(result, Native.Text(problem));
        }

        private void Close()
        {
            IsDisposed = true;
            Settle();
        }

        private void Destroy()
        {
            Native.ct_world_destroy(handle);
            handle = default;
            foreach (Receiver receiver in receivers.Values) receiver.Free();
            receivers.Clear();
            Pack.Release();
        }
    }
}
