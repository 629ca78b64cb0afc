description: One row per line of a daily bookings file, with every column as text.
slice: [property_id, month(synced_date)]
about:
  source: athenaeum
  guest: "coalesce(profileid, property_id || '-' || confirmationnumber)"
  reservation: confirmationnumber
  mentions: "string_split_regex(line_text, '[|,;\\t]')"
columns:
  property_id:
  synced_date: {description: "The day in the name of the file."}
  synced_timestamp: {description: "When the first file for that day was loaded."}
  file_name: {description: "The file that holds the line."}
  file_hash: {description: "SHA-256 of the file."}
  file_line: {type: bigint, description: "The line on which the row starts."}
  confirmationnumber: {description: "Identifies the booking within the property."}
  statuscode: {description: "The status, as Athenaeum codes it."}
  arrivaldate: {description: "The day of arrival."}
  departuredate: {description: "The day of departure."}
  resvdate: {description: "When the booking was made."}
  updatedon: {description: "When the booking was last changed, in the hotel's time."}
  profileid: {description: "Identifies the guest."}
  nationality:
  viplevel: {description: "VIP level.", personal: true}
  address: {description: "Street address.", personal: true}
  city: {description: "City.", personal: true}
  state: {description: "State or county.", personal: true}
  postalcode: {description: "Postal code.", personal: true}
  country: {description: "Country of the address.", personal: true}
  phonetype: {description: "The kind of phone number."}
  phonenumber: {description: "Phone number.", personal: true}
  mobilecountrycode: {description: "Calling code of the mobile number.", personal: true}
  mobilenumber: {description: "Mobile number.", personal: true}
  emailtype: {description: "The kind of email address."}
  emailadd: {description: "Email address.", personal: true}
  thirdpartyconf: {description: "The agent's own confirmation number."}
  companyname: {description: "The company's name."}
  taname1: {description: "The travel agent's name."}
  marketsegment: {description: "The market segment."}
  groupname: {description: "The group that the booking belongs to."}
  adults: {description: "Adults on the booking."}
  children: {description: "Children on the booking."}
  numberofrooms: {description: "Rooms on the booking. An assumed column; without it, one."}
  shareid: {description: "Equal for the bookings that share a room. An assumed column."}
  roomtype: {description: "The room type. An assumed column; without it, the revenue file's."}
  other_columns: {description: "Every other column of the file, as a JSON object by header.", personal: true}
  line_fault: {description: "Why the line could not be split into columns. Null if it could."}
  line_text: {description: "Such a line as it stood in the file.", personal: true}
