description: >-
  One row per person, with the channels by which they may be sent marketing. The latest answer on any of their
  profiles counts. No answer means no, and a refusal wins a tie.
key: [guest_cluster_id]
columns:
  guest_cluster_id:
  may_email: {type: boolean, description: Marketing by email is allowed. Never null.}
  may_phone: {type: boolean, description: Marketing by phone is allowed. Never null.}
  may_sms: {type: boolean, description: Marketing by text message is allowed. Never null.}
  may_post: {type: boolean, description: Marketing by post is allowed. Never null.}
