<?xml version="1.0"?>
<root main_tree_to_execute="Remapping">
    <!-- ////////// -->
    <BehaviorTree ID="Remapping">
        <Sequence>
            <SetBlackboard output_key="greeting" value="hello"/>
            <SubTree ID="Speak" words="greeting"/>
            <SubTreePlus ID="Speak" words="greeting"/>
            <SetBlackboard output_key="words" value="{greeting}"/>
            <SubTree ID="Speak" __shared_blackboard="true"/>
        </Sequence>
    </BehaviorTree>
    <BehaviorTree ID="Speak"><Action ID="Say" text="{words}"/></BehaviorTree>
    <BehaviorTree ID="Star">
        <RetryUntilSuccessful num_attempts="2">
            <Sequence>
                <ForceSuccess><SequenceStar><Say text="a"/><Miss text="b"/></SequenceStar></ForceSuccess>
                <Timeout msec="500"><SequenceStar><Say text="c"/><Work text="d"/></SequenceStar></Timeout>
            </Sequence>
        </RetryUntilSuccessful>
    </BehaviorTree>
    <BehaviorTree ID="Checked">
        <Sensing danger="{danger}" setting="{setting}">
            <Sequence>
                <BlackboardCheckInt value_A="{setting}" value_B="0" return_on_mismatch="SUCCESS">
                    <Work text="a" seconds="9"/>
                </BlackboardCheckInt>
                <BlackboardCheckInt value_A="{setting}" value_B="2" return_on_mismatch="RUNNING">
                    <Say text="b"/>
                </BlackboardCheckInt>
                <BlackboardCheckBool value_A="{danger}" value_B="true" return_on_mismatch="">
                    <Say text="never"/>
                </BlackboardCheckBool>
            </Sequence>
        </Sensing>
    </BehaviorTree>
</root>
