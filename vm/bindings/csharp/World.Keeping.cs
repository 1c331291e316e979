#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Cantrip
{
    // Snapshots, saves and replays.
    public sealed unsafe partial class World
    {
        private enum Form { Snapshot, Save, Recording }

        /// <summary>A hash of the whole state, the same on every platform for one pack and one release.</summary>
        public ulong Checksum() => EndWith(Native.ct_checksum(Begin()));

        /// <summary>Copies the world over what a snapshot held. It allocates only if the snapshot must grow.</summary>
        public void TakeSnapshot(Snapshot snapshot)
        {
            if (snapshot is null) throw new ArgumentNullException(nameof(snapshot));
            Result result;
            int size;
            while ((result = Write(Form.Snapshot, snapshot.Room, out size)) == Result.ErrorFull)
                snapshot.MakeRoom(size);
            snapshot.Size = result == Result.Ok ? size : throw new CantripException(result);
        }

        /// <summary>Puts the world back as a snapshot of the same pack has it. Callbacks stay, and none runs.</summary>
        public void Restore(Snapshot snapshot)
        {
            if (snapshot is null) throw new ArgumentNullException(nameof(snapshot));
            fixed (byte* start = snapshot.Room) EndDone(Native.ct_restore(Begin(), start, snapshot.Size));
        }

        /// <summary>
        /// Call it when the re-run after a <see cref="Restore"/> has caught up. The callback gets each event that the
        /// game has had and that has now never happened, newest first. It may read, but not give inputs.
        /// </summary>
        public void FinishRollback(Action<WorldEvent>? undone = null)
        {
            using var visit = new Visit(this, undone);
            EndDone(Native.ct_finish_rollback(Begin(), CallbackFor(undone), visit.User));
        }

        /// <summary>
        /// For building a view afresh. The callback gets the event that began every unit, cast, buff, projectile,
        /// field, clip and action that there now is. It may read, but not give inputs.
        /// </summary>
        public void ListOpen(Action<WorldEvent> each)
        {
            using var visit = new Visit(this, each ?? throw new ArgumentNullException(nameof(each)));
            EndDone(Native.ct_list_open(Begin(), Receiver.ForEvents, visit.User));
        }

        /// <summary>Writes a save, which opens on every platform, in later releases and with an edited pack.</summary>
        public byte[] Save() => WriteNew(Form.Save);

        /// <summary>The same with no garbage. With <see cref="Result.ErrorFull"/>, the size is what it needs.</summary>
        public Result Save(Span<byte> buffer, out int size) => Write(Form.Save, buffer, out size);

        /// <summary>
        /// Replaces all that is in the world with a save, or throws and changes nothing. A save from anywhere is safe.
        /// The callback is told of all that did not carry over as it was.
        /// </summary>
        public void Load(ReadOnlySpan<byte> save, Action<Change>? changed = null)
        {
            using var visit = new Visit(this, changed);
            IntPtr problem = default;
            var options = new Native.LoadOptions
            {
                Size = sizeof(Native.LoadOptions),
                Problem = (IntPtr)(&problem),
                Changed = Receiver.ForChanges,
                User = visit.User,
            };
            fixed (byte* start = &MemoryMarshal.GetReference(save))
                EndDone(Native.ct_load(Begin(), start, save.Length, options), problem);
        }

        /// <summary>The first field in which two worlds differ, with both values; or null if there is none.</summary>
        public string? FindDifference(World other)
        {
            const int Capacity = 4096;
            IntPtr second = (other ?? throw new ArgumentNullException(nameof(other))).Handle;
            byte* text = stackalloc byte[Capacity];
            EndDone(Native.ct_find_difference(Begin(), second, text, Capacity));
            GC.KeepAlive(other);
            return *text == 0 ? null : Native.Text((IntPtr)text);
        }

        /// <summary>Starts a recording afresh, or discards it.</summary>
        public void Record(bool records = true) => EndDone(Native.ct_record(Begin(), records));

        /// <summary>The replay of all that has been recorded so far. It throws if there is no recording.</summary>
        public byte[] GetRecording() => WriteNew(Form.Recording);

        /// <summary>Makes a world that plays a replay as it is advanced, and refuses the game's own inputs.</summary>
        public static World OpenReplay(Pack pack, ReadOnlySpan<byte> replay, ReplayOptions options = default) =>
            new(pack, replay, options);

        /// <summary>How far the world's replay has got. False if it plays none.</summary>
        public bool TryGetPlayback(out Playback playback)
        {
            Native.Playback* fields = Native.ct_get_playback(Handle);
            playback = fields is null ? default : new Playback(*fields);
            GC.KeepAlive(this);
            return fields is not null;
        }

        /// <summary>Drops the rest of the replay. The fight goes on with the game's own inputs.</summary>
        public void TakeOver() => EndDone(Native.ct_take_over(Begin()));

        private Result Write(Form form, Span<byte> buffer, out int size)
        {
            fixed (byte* start = &MemoryMarshal.GetReference(buffer))
            {
                nint written;
                Result result = End(form switch
                {
                    Form.Snapshot => Native.ct_snapshot(Begin(), start, buffer.Length, out written),
                    Form.Save => Native.ct_save(Begin(), start, buffer.Length, out written),
                    _ => Native.ct_get_recording(Begin(), start, buffer.Length, out written),
                });
                size = checked((int)written);
                return result;
            }
        }

        private byte[] WriteNew(Form form)
        {
            byte[] bytes = Array.Empty<byte>();
            Result result;
            while ((result = Write(form, bytes, out int size)) == Result.ErrorFull) bytes = new byte[size];
            return result == Result.Ok ? bytes : throw new CantripException(result);
        }

        /// <summary>Registers a callback for the length of one call, which may be inside another of its like.</summary>
        private readonly ref struct Visit
        {
            private readonly Receiver receiver;
            private readonly Delegate? outer;

            internal Visit(World world, Delegate? callback)
            {
                receiver = world.ReceiverFor(Purpose.Visits);
                outer = receiver.Handler;
                receiver.Handler = callback;
            }

            internal IntPtr User => receiver.User;

            public void Dispose() => receiver.Handler = outer;
        }
    }
}
