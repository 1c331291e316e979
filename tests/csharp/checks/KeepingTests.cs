using System;
using System.IO;
using Cantrip;

namespace Checks
{
    internal sealed class KeepingTests : Duel
    {
        private static Pack LoadEdited() => Pack.Load(File.ReadAllBytes("edited.ctb"));

        public void ARollbackTellsWhatNeverHappened()
        {
            var snapshot = new Snapshot();
            Fails(Result.ErrorData, () => World.Restore(new Snapshot(8)));
            World.TakeSnapshot(snapshot);
            ulong before = World.Checksum();
            string log = "";
            World.OnClip(ClipId.None, heard => log += heard.Novelty + " ");
            World.Cast(Hero, Sample.Skills.Jab);
            World.Advance(Flicks.Second / 4);
            World.Restore(snapshot);
            Same(before, World.Checksum());
            World.Cast(Hero, Sample.Skills.Jab);
            World.Stop(Hero);
            World.Advance(Flicks.Second / 4);
            World.FinishRollback(
                heard => log += heard.Is(Sample.Clips.Sound, out var clip) ? Pack.Name(clip.Name) : "?");
            Same("New New Repeated swish", log);
        }

        public void ASaveLoadsIntoAnotherWorld()
        {
            Jab();
            byte[] save = World.Save();
            Same(Result.ErrorFull, World.Save(new byte[8], out int size));
            Same(save.Length, size);
            using var other = new World(Pack);
            Expect(other.FindDifference(World) is { Length: > 0 });
            Fails(Result.ErrorData, () => other.Load(save.AsSpan(0, size - 1)));
            other.Load(save);
            Same(null, other.FindDifference(World));
            Same(90.0, other.GetAttribute(Foe, Sample.Attributes.Hp));
        }

        public void AReloadTellsWhatChanged()
        {
            World.Cast(Hero, Sample.Skills.Jab);
            using Pack edited = LoadEdited();
            Same(Sample.Signature, edited.Signature);
            using var reloaded = new World(edited);
            Change told = default;
            reloaded.Load(World.Save(), change => told = change);
            Expect(told is { Type: ChangeType.Cancelled, Kind: Kind.Skill, Name: "jab", Holder: "" });
            Expect(told.Unit == Hero);
        }

        public void AReplayEndsOrDiffers()
        {
            Expect(!World.TryGetPlayback(out _));
            World.Record();
            Jab();
            byte[] recording = World.GetRecording();
            using World replay = World.OpenReplay(Pack, recording);
            Fails(Result.Refused, () => replay.Spawn(Sample.Units.Hero));
            Same(Result.Ended, replay.Advance(5 * Flicks.Second));
            Expect(replay.TryGetPlayback(out Playback played) && played is { HasEnded: true, Differs: Aspects.None });
            Same(World.Checksum(), replay.Checksum());

            using Pack edited = LoadEdited();
            using World changed = World.OpenReplay(edited, recording);
            Same(Result.Differs, changed.Advance(5 * Flicks.Second));
            Expect(changed.TryGetPlayback(out played) && (played.Differs & Aspects.Attributes) != 0);
            Same(200 * Flicks.Millisecond, played.Time);
            changed.TakeOver();
            Same(Result.Ok, changed.Despawn(Foe));
            Fails(Result.ErrorData, () => World.OpenReplay(Pack, PackBytes));
        }
    }
}
