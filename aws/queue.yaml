AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  An EventBridge rule and an SQS queue that give headroom the ECS API calls, task state changes and
  service actions of this account and Region. API calls need a CloudTrail trail that is logging.
  Readers of one queue split its messages, so deploy a stack for each.

Parameters:
  RetentionSeconds:
    Type: Number
    Default: 3600
    MinValue: 60
    MaxValue: 1209600
    Description: How long unread events are kept, and so how much history headroom starts with.

Resources:
  Queue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      MessageRetentionPeriod:
        Ref: RetentionSeconds
      SqsManagedSseEnabled: true

  Rule:
    Type: AWS::Events::Rule
    Properties:
      Description: ECS calls and launches for headroom
      # With plain ENABLED, EventBridge leaves out Describe, List and Get calls.
      State: ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS
      EventPattern:
        source:
          - aws.ecs
        detail-type:
          - AWS API Call via CloudTrail
          - ECS Task State Change
          - ECS Service Action
      Targets:
        - Id: headroom
          Arn:
            Fn::GetAtt: [Queue, Arn]

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: Queue
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action: sqs:SendMessage
            Resource:
              Fn::GetAtt: [Queue, Arn]
            Condition:
              ArnEquals:
                aws:SourceArn:
                  Fn::GetAtt: [Rule, Arn]

Outputs:
  QueueUrl:
    Value:
      Ref: Queue
  Command:
    Value:
      Fn::Sub: headroom --region ${AWS::Region} --source sqs:${Queue} --source cloudwatch
