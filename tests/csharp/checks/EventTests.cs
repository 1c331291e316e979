using System;
using Cantrip;

namespace Checks
{
    internal sealed class EventTests : Duel
    {
        private string log = "";

        public void AClipGoesToItsClosestCallback()
        {
            World.OnClip(ClipId.None, enter: heard => log += $"any {Pack.Name(heard.Clip)}; ");
            World.OnClip(
                Sample.Clips.Animation,
                enter: (heard, clip) => log += $"{Pack.Name(clip.Name)} x{clip.Speed} for {heard.Length}; ",
                exit: (heard, _) => log += $"{heard.Reason}; ",
                track: Sample.Tracks.Body);
            Jab();
            Same("jab x2 for 0.5s; any sound; Finished; ", log);
            log = "";
            World.OnClip(Sample.Clips.Animation, track: Sample.Tracks.Body);
            Jab();
            Same("any animation; any sound; ", log);
        }

        public void ANoticesCallbackIsReplacedAndRemoved()
        {
            World.OnNotice(Sample.Events.TookDamage, _ => log += "first ");
            Jab();
            World.OnNotice(Sample.Events.TookDamage, (_, hit) => log += $"{hit.Left} by {Pack.Name(hit.Skill)}");
            Collect();
            Jab();
            World.OnNotice(Sample.Events.TookDamage, null);
            Jab();
            Same("first 80 by jab", log);
        }

        public void ActionsAreFinishedAndCancelled()
        {
            ActionHandle walk = default;
            World.OnQuery(Sample.Queries.CanSee, line => line.To.Z == 4);
            World.OnAction(
                Sample.Actions.WalkTo,
                start: (heard, _) => walk = heard.Action,
                cancel: (heard, to) => log += $"{to.Place} {heard.Reason}");
            World.Listen(WorldEventType.ActionStart, Sample.Actions.WalkTo);
            World.Cast(Hero, Sample.Skills.Pursue);
            Expect(World.Poll(out WorldEvent start));
            Expect(start.Is(Sample.Actions.WalkTo, out var job));
            Expect(job.Place.Z == 4);
            Same(Result.Ok, World.FinishAction(walk, true));
            Same(95.0, FoeHp);
            World.Cast(Hero, Sample.Skills.Pursue);
            World.Stop(Hero);
            Same("(0, 0, 4) Stopped", log);
            Same(Result.ErrorStale, World.FinishAction(walk, true));
        }

        public void FaultsAndLogsHaveTheirText()
        {
            WorldEvent fault = default;
            World.OnFault(heard => fault = heard);
            World.OnLog(heard => log += heard.Text);
            World.Emit(Sample.Events.Rang);
            Same("rang", log);
            Same(Result.ErrorScript, World.Cast(Hero, Sample.Skills.Blunder));
            Expect(fault.File.EndsWith("sample.skill", StringComparison.Ordinal) && fault.Line > 0);
            Expect(fault.Text.Length > 0);
        }

        public void PollingKeepsOnlyWhatIsListenedTo()
        {
            World.Listen(WorldEventType.ClipExit, Sample.Clips.Sound);
            Jab();
            Expect(World.Poll(out WorldEvent heard));
            Expect(heard.Is(Sample.Clips.Sound, out var sound));
            Expect(sound.Volume == 1);
            Expect(heard.Type == WorldEventType.ClipExit && heard.Time == 100 * Flicks.Millisecond);
            Expect(heard.World == World);
            World.Listen(WorldEventType.ClipExit, keep: false);
            Jab();
            Expect(!World.Poll(out _));
            Fails(Result.ErrorArgument, () => World.Listen(WorldEventType.Notice, Sample.Clips.Sound));
        }

        public void ProjectilesAreListedAndPlaced()
        {
            EffectHandle dart = default;
            World.Cast(Hero, Sample.Skills.Shoot, new() { Aim = Aim.Direction, At = new Vec(1, 0, 0) });
            World.Advance(Flicks.Second / 2);
            World.ListOpen(heard =>
            {
                if (!heard.Is(Sample.Events.ProjectileLaunched, out var launch)) return;
                Same(Sample.Projectiles.Dart, launch.Kind);
                dart = launch.Projectile;
            });
            Expect(World.TryGetPlace(dart, out Vec at, out Vec heading) && Math.Abs(at.X - 5) < 1e-9 && heading.X == 1);
            Expect(World.TryGetRemaining(dart, out Flicks left) && left > default(Flicks));
            World.Advance(Flicks.Second);
            Expect(!World.TryGetPlace(dart, out _, out _) && !World.TryGetRemaining(dart, out _));
        }

        public void ACastWaitsForItsDecision()
        {
            World.OnClip(Sample.Clips.Sound, heard => log += heard.Time);
            World.Cast(Hero, Sample.Skills.Combo);
            World.Advance(Flicks.Second);
            Same(Result.Ok, World.Decide(Hero, Sample.Skills.Combo, new() { Verdict = Verdict.GoOn }));
            World.Advance(Flicks.Second);
            Same("1.1s", log);
        }
    }
}
