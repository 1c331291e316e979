#nullable enable
using System;
using System.Collections.Generic;

namespace Cantrip
{
    // The world records only what the game listens to. Callbacks run between instants: they may read and give inputs,
    // but not advance. Registering again replaces a callback, and null removes it.
    public sealed unsafe partial class World
    {
        private readonly Dictionary<long, Receiver> receivers = new();

        // The events whose data is still there: the last one polled, and then one for each running callback.
        private readonly List<long> loans = new() { 0 };
        private long loansMade;

        /// <summary>What a receiver is for. Each type of event is a purpose too, by its own number.</summary>
        internal enum Purpose
        {
            Visits = -3,
            Messages = -2,
            Query = -1,
        }

        /// <summary>
        /// Registers callbacks for the clips of a kind on a track, where none means any. Each clip goes to one
        /// registration: that of its kind and track, or else of its kind, or else of its track, or else of neither.
        /// </summary>
        public void OnClip(
            ClipId clip, Action<WorldEvent>? enter = null, Action<WorldEvent>? update = null,
            Action<WorldEvent>? exit = null, TrackId track = TrackId.None)
        {
            Receiver receiver = ReceiverFor((Purpose)WorldEventType.ClipEnter, (uint)clip, track);
            var callbacks = new Native.ClipCallbacks
            {
                Size = sizeof(Native.ClipCallbacks),
                Enter = CallbackFor(enter),
                Update = CallbackFor(update),
                Exit = CallbackFor(exit),
                User = receiver.User,
            };
            EndDone(Native.ct_on_clip(Begin(), track, clip, (enter ?? update ?? exit) is null ? null : &callbacks));
            receiver.Handler = new Action<WorldEvent>(heard => (heard.Type switch
            {
                WorldEventType.ClipEnter => enter,
                WorldEventType.ClipUpdate => update,
                _ => exit,
            })?.Invoke(heard));
        }

        /// <summary>The same, for callbacks that take the clip's arguments.</summary>
        public void OnClip<T>(
            Typed<ClipId, T> clip, Action<WorldEvent, T>? enter = null, Action<WorldEvent, T>? update = null,
            Action<WorldEvent, T>? exit = null, TrackId track = TrackId.None) where T : unmanaged =>
            OnClip(clip.Id, WithData(enter), WithData(update), WithData(exit), track);

        /// <summary>Registers the callback for one notice, or with none, for all.</summary>
        public void OnNotice(EventId notice, Action<WorldEvent>? callback) =>
            On(WorldEventType.Notice, (uint)notice, callback);

        /// <summary>The same, for a callback that takes the notice's fields.</summary>
        public void OnNotice<T>(Typed<EventId, T> notice, Action<WorldEvent, T>? callback) where T : unmanaged =>
            OnNotice(notice.Id, WithData(callback));

        /// <summary>Registers the callbacks for one <c>extern action</c>, or with none, for all.</summary>
        public void OnAction(ActionId action, Action<WorldEvent>? start, Action<WorldEvent>? cancel = null)
        {
            On(WorldEventType.ActionStart, (uint)action, start);
            On(WorldEventType.ActionCancel, (uint)action, cancel);
        }

        /// <summary>The same, for callbacks that take the action's arguments.</summary>
        public void OnAction<T>(
            Typed<ActionId, T> action, Action<WorldEvent, T>? start, Action<WorldEvent, T>? cancel = null)
            where T : unmanaged => OnAction(action.Id, WithData(start), WithData(cancel));

        /// <summary>Registers the callback for scripts' mistakes and full pools.</summary>
        public void OnFault(Action<WorldEvent>? callback) => On(WorldEventType.Fault, 0, callback);

        /// <summary>Registers the callback for each <c>log</c> of a script.</summary>
        public void OnLog(Action<WorldEvent>? callback) => On(WorldEventType.Log, 0, callback);

        /// <summary>
        /// Answers an <c>extern fn</c>. It runs in the middle of a script, so it may read the world but not give
        /// inputs. For a fight to repeat, its answers must.
        /// </summary>
        public void OnQuery<TArguments, TResult>(
            Typed<QueryId, Func<TArguments, TResult>> query, Func<TArguments, TResult>? answer)
            where TArguments : unmanaged where TResult : unmanaged
        {
            Receiver receiver = ReceiverFor(Purpose.Query, (uint)query.Id);
            IntPtr callback = answer is null ? default : Receiver.ForQueries;
            EndDone(Native.ct_on_query(Begin(), query.Id, callback, receiver.User));
            receiver.Handler = answer is null ? null : new Receiver.Answerer(question =>
            {
                if (question->ArgumentsSize != Cells.SizeOf<TArguments>()
                    || question->ResultSize != Cells.SizeOf<TResult>())
                    throw new InvalidOperationException("the query has another shape in this pack");
                Cells.Read(question->Arguments, out TArguments arguments);
                Cells.Write(question->Result, answer(arguments));
            });
        }

        /// <summary>Keeps, or stops keeping, every event of a type for <see cref="Poll"/>.</summary>
        public void Listen(WorldEventType type, bool keep = true) => Listen(type, true, 0, keep);

        /// <summary>The same for one notice.</summary>
        public void Listen(EventId notice, bool keep = true) => Listen(WorldEventType.Notice, true, (uint)notice, keep);

        /// <summary>The same for the enters, updates or exits of one clip.</summary>
        public void Listen(WorldEventType type, ClipId clip, bool keep = true) =>
            Listen(type, type.IsOfClip(), (uint)clip, keep);

        /// <summary>The same for the starts or cancels of one action.</summary>
        public void Listen(WorldEventType type, ActionId action, bool keep = true) =>
            Listen(type, type.IsOfAction(), (uint)action, keep);

        /// <summary>Takes the oldest event kept, if there is one.</summary>
        public bool Poll(out WorldEvent next)
        {
            Native.Event* polled = Native.ct_poll(Begin());
            loans[0] = ++loansMade;
            next = polled is null ? default : new WorldEvent(this, *polled, loansMade);
            return EndWith(polled is not null);
        }

        internal bool StillLends(long loan) => !IsDisposed && loans.Contains(loan);

        internal void Deliver(Action<WorldEvent> callback, in Native.Event heard)
        {
            loans.Add(++loansMade);
            try { callback(new WorldEvent(this, heard, loansMade)); }
            finally { loans.RemoveAt(loans.Count - 1); }
        }

        /// <summary>There is one for each thing that can be registered, so registering again takes no more.</summary>
        internal Receiver ReceiverFor(Purpose purpose, uint kind = 0, TrackId track = TrackId.None)
        {
            _ = Handle;
            long key = (long)purpose << 56 ^ (long)track << 28 ^ kind; // no pack has 2^28 of anything
            if (!receivers.TryGetValue(key, out Receiver? receiver)) receivers[key] = receiver = new Receiver(this);
            return receiver;
        }

        private static IntPtr CallbackFor(Action<WorldEvent>? callback) =>
            callback is null ? default : Receiver.ForEvents;

        private static Action<WorldEvent>? WithData<T>(Action<WorldEvent, T>? callback) where T : unmanaged
        {
            if (callback is null) return null;
            return heard =>
            {
                heard.Read(out T data);
                callback(heard, data);
            };
        }

        private void On(WorldEventType type, uint kind, Action<WorldEvent>? callback)
        {
            Receiver receiver = ReceiverFor((Purpose)type, kind);
            EndDone(Native.ct_on_event(Begin(), type, kind, CallbackFor(callback), receiver.User));
            receiver.Handler = callback;
        }

        private void Listen(WorldEventType type, bool fitsKind, uint kind, bool keep)
        {
            if (!fitsKind) throw new CantripException(Result.ErrorArgument, $"a {type} has no such kind");
            EndDone(Native.ct_listen(Begin(), type, kind, keep));
        }
    }
}
