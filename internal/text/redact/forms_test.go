package redact_test

import (
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/text/redact"
)

// printedCases are values as languages, libraries and databases print them. «Marks» surround what must go.
func printedCases() []string {
	return []string{
		// Go
		"cannot save {FirstName:«Astrid» Phone:«+46700000001» Password:«swordfish»}",
		"&{ID:7 Name:«Astrid Berg» Email: Phone:{String:«070 123» Valid:true} Nick:0x39a713a180a0 Plan:gold}",
		"{BirthDate:«2000-02-29» 00:00:00 +0000 UTC Password:[«112 119»] City:«New York» Qty:2}",
		"{LastName:«O'Neil» Phone:«(415) 555-0134» Address:{Line:«12 rue de la Paix» Country:FR} Password:«a b, c»}",
		`main.Customer{ID:7, Name:"«Astrid Berg»", Email:"", Phone:sql.NullString{String:"«070 123»", Valid:true}}`,
		"{BirthDate:time.Date(«2000, time.February, 29», 0, 0, 0, 0, time.UTC), Nick:(*string)(0x39a713a180a0)}",
		`map[full_name:[«Astrid Berg»] q:[1]] url.Values{"full_name":[]string{"«Astrid Berg»"}}`,
		"map[city:«Malmö» last_name:«van der Berg» qty:2] map[Cookie:[sid=«abc234»] Accept:[*/*]]",
		"cannot save {7 «Astrid Berg» «astrid@mailbox.org» gold}",
		`invalid phone number "«070-123 45 67»": too short; user "«astrid»" not found`,
		"level=error first_name=«Mary Ann» phone=«070 123 45 67» qty=2 user=«astrid» logged out",
		"{Name:«Astrid Berg» Password:«swordfish»} {Name:«Bo Ek» Age:33} user=&{7 «Astrid Berg» «070-1234567»}",
		// Python
		"Customer(id=7, name='«Astrid Berg»', birth_date=datetime.date(«2000, 2, 29»), plan=<Plan.GOLD: 1>)",
		`{'name': "«Astrid O'Neil»", 'email': '«astrid@gmail»', 'plan': {'name': 'Gold'}} birth_date='«2000-02-29»'`,
		"<QueryDict: {'first_name': ['«Astrid»'], 'qty': ['2']}> <QuerySet [<User: «astrid»>, <Product: Mug>]>",
		"OrderedDict([('last_name', '«berg»'), ('qty', 2)]) {'recipients': ['«Astrid Berg»'], 'emails': 3}",
		"2 validation errors for Form\nfirst_name\n  Too long [type=string_too_long, input_value='«Astrid»', " +
			"input_type=str]\nqty\n  Input should be a valid integer [type=int_parsing, input_value='many']",
		"[{'loc': ('body', 'phone'), 'msg': 'Too short', 'input': '«070»'}, {'loc': ('qty',), 'input': 'many'}]",
		"{'birth_date': ['“«2001-02-29»” value has the correct format but it is an invalid date.']}",
		"[SQL: insert into users (name, plan) values (?,?)]\n[parameters: ('«Astrid Berg»', 'gold')]",
		// JavaScript
		"Customer {\n  name: `«Astrid O'Neil \"A\"»`,\n  birthDate: «2000-02-29»T00:00:00.000Z,\n  tags: [ 'a' ],\n" +
			"  address: { line1: '«Elm St 4»', country: 'SE' }\n}",
		"Map(1) { 'firstName' => '«Åsa»' } [Object: null prototype] { phone: «4155550134», zip: '«02134»' }",
		"{ type: 'field', value: '«070 12»', msg: 'Invalid value', path: 'phone', location: 'body' }",
		`{"name":"«Astrid»","mobile":"«0701234567»","items":[{"name":"Mug"}],"dob":"«29/02/1996»"}`,
		`[{"name":"password","value":"«hunter»"},{"name":"colour","value":"red"}]`,
		`{"shipping":{"line1":"«Elm 4»","method":"express"},"author":{"name":"«Astrid Berg»"}}`,
		`Cast to Number failed for value "«070 12»" (type string) at path "phone"; "zip" with value "«221»" fails`,
		// Ruby
		`#<struct Customer name="«Astrid»">`,
		`#<Customer:0x00007f222bb8cbe0 @id=7, @name="«Astrid Berg»", @plan=:gold>`,
		"@birth_date=#<Date: «2000-02-29 ((2451604»j,0s,0n),+0s,2299161j)>, @qty=2",
		`#<struct first_name="«Åsa»", qty=2> {:first_name=>"«Åsa»", "last_name"=>"«Berg»"} ` +
			`{city: "«Lund»", "zip" => «22100»}`,
		`#<User id: 7, name: "«Astrid Berg»", born_on: Tue, «29 Feb 2000», ` +
			`password_digest: [FILTERED], role: "admin">`,
		`SELECT 1 FROM "users" WHERE "users"."phone" = $1 [["phone", "«070 123»"], ["LIMIT", 1]]`,
		// Java
		"Customer[id=7, name=«Astrid Berg», birthDate=«2000-02-29», phone=Optional[«070 123»], " +
			"address=Address[street=«Elm St 4, flat 2», city=«New York»], roles=[admin]]",
		"{dob=Tue «Feb 29 00:00:00 UTC 2000», fullName=«Astrid Berg», qty=2}",
		"UserDto(id=7, name=«astrid berg», password=«sword fish», active=true) Product(name=Blue Mug)",
		"com.shop.Person@1b6d3586[name=«Astrid Berg»,age=3] Order{lastName='«O'Neil»', total=3}",
		"Field error in object 'form' on field 'phone': rejected value [«070 12»]; codes [Size.form.phone]",
		// PHP
		"Customer Object\n(\n    [id] => 7\n    [name] => «Astrid O'Neil»\n    " +
			"[phone:protected] => «070 123 45 67»\n" +
			"    [password:Customer:private] => «sword fish»\n    [email] => \n    [plan] => " +
			"gold\n    [address] => Array\n" +
			"        (\n            [0] => «Storgatan 5»\n            [country] => SE\n        )\n\n    [qty] => 2\n)",
		"object(Customer)#1 (6) {\n  [\"name\"]=>\n  string(13) \"«Astrid O'Neil»\"\n  " +
			"[\"password\":\"Customer\":private]=>\n" +
			"  string(10) \"«sword fish»\"\n  [\"zip\"]=>\n  int(«22100»)\n  " +
			"[\"address\"]=>\n  array(2) {\n    [0]=>\n" +
			"    string(11) \"«Storgatan 5»\"\n  }\n  [\"plan\"]=>\n  string(4) \"gold\"\n}",
		"\\Customer::__set_state(array(\n   'name' => '«Astrid O\\'Neil»',\n   'address' => \n  array (\n" +
			"    'line' => '«Storgatan 5»',\n    'country' => 'SE',\n  ),\n   'plan' => 'gold',\n))",
		`a:2:{s:10:"first_name";s:6:"«Astrid»";s:3:"qty";i:2;}`,
		"Array ( [first_name] => «Mary Ann» [qty] => 2 [city] => «Lund» )",
		// Databases
		"Key (lower(username::text))=(«astrid») already exists.",
		"violates unique constraint \"customers_name_key\"\nDETAIL:  Key (name)=(«Astrid Berg») already exists.",
		"Failing row contains (7, «Astrid Berg», null, «1990-05-17», «070-123 45 67», pending, 2026-01-02 10:00:00).",
		"Duplicate entry '«070 123»' for key 'users.users_phone_unique'",
		"Duplicate entry '«Astrid O'Neil»' for key 'UK_6dotkott2kjsp8vw4d0m25fb7'",
		"The duplicate key value is («Astrid Berg»).",
		"Incorrect date value: '«2001-02-29»' for column 'birth_date' at row 1",
		`E11000 duplicate key error collection: shop.users index: phone_1 dup key: { phone: "«070 123»" }`,
		"insert into `users` (`name`, `plan`) values («Astrid Berg», gold); where `last_name` LIKE '«Ber»'",
		// Prose
		"invalid phone number: «+46700000001»",
		"SMS to «+1 (415) 555-0134» failed 3 times; «+44 7911 123456», «+49 30 901820» 2026-01-02 to=«%2B46700000001»",
		"call «(415) 555-0134» or «415-555-0134»; phone number «070-123 45 67» is invalid",
		"invalid first name: «Åsa»; unknown city: «New York»; invalid address: «12 Main St, Springfield»",
		"(«+46) 70 123 45 67»; postcode: «SW1A 1AA»; password=«a1{b;c» next",
		"invalid email: «astrid@gmail»",
		"no such username: «astrid»",
		"invalid date of birth: «February 29, 2000»; card number: «4242 4242 4242 4241»; pin: «4827»",
		"cannot bill customer: «Astrid Berg»; last_name: «Berg» is too short",
		"user[name]=«Astrid»&item[name]=Mug",
		"user not found: «astrid»; invalid email: «astrid.berg»; first_name: «astrid», user: «astrid», qty: 2",
		"Password:«swordfish» Phone:«0701234567»; address: {«12 Main St Lund»}; bad token '«abc234def567ghi»'",
		"{'street': '«Calle de la Paz 5».', 'phone': PhoneNumber(country_code=46, national_number=«701234567»)}",
		"To: «Astrid Berg» <«astrid@mailbox.org»>",
		"refund to «DE89 3704 0044 0532 0130 00» and «GB82WEST12345698765432» failed",
		"street: «12 rue de la paix»\npassword: «correct horse battery»\nqty: 2",
		`{"password":"«i must not fear»","last_name":"«Blank»","username":"«max»"}`,
	}
}

// errorsOwnWords stand after a name that marks data, and are none.
func errorsOwnWords() []string {
	return []string{
		"failed to get cookie: http: named cookie not present",
		"send email: dial tcp: lookup smtp: no such host; send email: Connection refused; email: Too Many Requests",
		"get token: oauth2: cannot fetch token: 401 Unauthorized; read session: ECONNREFUSED",
		"refresh token: java.lang.IllegalStateException; load credentials: /etc/shop/key1.json",
		"authorization: token expired",
		"hash password: context canceled",
		"password: must be at least 8 characters\nfirst_name: This field is required.\ncity: timeout",
		"create user: Duplicate entry; get user: [404] gone; call phone: 429 Too Many " +
			"Requests; phone: 10 digits needed",
		"listen address: Address already in use {address: 'db.internal:5432', server_address: 'db'}",
		"Key: 'User.Email' Error:Field validation for 'Email' failed on the 'required' tag",
		"{Email: Password: Phone:<nil> Token:0xc000012345 BirthDate:0001-01-01 00:00:00 +0000 UTC}",
		"{'email': ['This field is required.'], 'birth_date': ['Enter a valid date.']}",
		"{'password': ['Ensure this value has at least 8 characters (it has 1).', 'This password is too common.']}",
		"{'email': [ValidationError(['This field is required.'])], 'phone': ['Dieses Feld " +
			"ist zwingend erforderlich.']}",
		"{'email': [ErrorDetail(string='user with this email already exists.', code='unique')]}",
		`{"password": [{"message": "Ensure this value has at least 8 characters.", "code": "min_length"}]}`,
		"{ email: [ 'Invalid email address' ], password: [ 'Too small: expected string to have >=8 characters' ] }",
		`{"email":{"_errors":["Required"]},"path":["email"],"validation":"email","token":{"type":"string"}}`,
		`{:email=>["can't be blank", "is invalid"], :phone=>[{:error=>:too_short, :count=>3}]}`,
		"{email=must not be blank, password=size must be between 8 and 20}",
		"[\"email\"]=>\n  array(1) {\n    [0]=>\n    string(28) \"The email field is required.\"\n  }",
		`missing ['email', 'phone', 'name'], ('password', 'role'), ["token", "expires_at"], [('email', 'Email')]`,
		`{"cookie": "^0.4.1", "express-session": "1.17.3", "email": "~2.0"} cookie: 0.6.0 jwt=2.7.1 email==4.0.2`,
		`{"email":{"template":"welcome","retries":3},"product":{"name":"Blue Mug"}} <Customer: Customer object (1)>`,
		`password = os.getenv("PW"); email = Column(String(50)); users.map(user => user.id); phone: Optional[str]`,
		"{\n  email: user.email,\n  firstName: given,\n  password: hash(plain),\n}",
		"Duplicate entry 'Blue Mug' for key 'products.name'; Key (user_id, sku)=(7, MUG-1) already exists.",
		`password authentication failed for user "postgres"; cookie "sid" is too large; Unexpected token 'o'`,
		"Access denied for user 'app'@'localhost' (using password: YES); parse token: base64 decode failed",
		"username: connection reset by peer; geocode address: ZERO_RESULTS; charge customer: Insufficient Funds",
		`{"password":["Must contain a digit"],"email":["Already in use"],"phone":"Enter a phone number"}`,
		`ordering=['email','-created'] cookies: ['sid', 'csrftoken'] "cookie": ">= 0.4.0 < 1" delta=+25000000`,
		`user not found: sql: no rows; user not found: 42; token: 2026-01-01T10:00:00Z; ` +
			`session: 30000ms; tokens: ["a"]`,
		"1.0.0+20240102150405 10:00:00 +1000 2026 +59.329323 +1735152715 1e+30000000 +0x1d " +
			"@@ -1,7 +1,8 @@ +250.000,00",
	}
}

func TestPrintedValuesLoseThePerson(t *testing.T) {
	for _, written := range printedCases() {
		checkMasked(t, written, redact.Text(unmarked(written)))
	}
}

func TestAnErrorsOwnWordsStay(t *testing.T) {
	for _, written := range errorsOwnWords() {
		checkMasked(t, written, redact.Text(written))
	}
}

func TestAPairsNameSaysWhatItsValueIs(t *testing.T) {
	for _, pair := range pairs(
		"runtime.name", "CPython", "os.name", "Mac OS X", "browser.name", "Mobile Safari", "os.build", "10.0.22.31",
		"os.kernel_version", "5.15.90.1", "culture.display_name", "English (Sweden)", "server.address", "db",
		"device.name", "Pixel 7", "device.name", "«Astrid's iPhone»", "email.template", "welcome",
		"order.customer.email", "«astrid@gmail»", "order.customer.name", "«Astrid Berg»", "order.item.name", "Mug",
		"order.billing.address.line1", "«Elm St 4»", "order.billing.address.country", "SE", "modules.cookie", "0.4.1",
		"birth_date", "datetime.date(«2000, 2, 29»)", "phone", "«(415) 555-0134»", "last_name", `"«O'Neil» "`,
		"user", "<SimpleLazyObject: <User: «astrid»>>", "user", `#<Member name: "«Astrid»", role: "admin">`,
		"errors.email", `["This field is required."]`, "email", "<EmailMessage object at 0x7f00>",
		"address", "Address(line='«Elm St 4»', country='SE')", "password", "«Sword(fish) 2»", "password", "«[hunter»",
		"phones", `["«070 123»"]`, "users", "12",
	) {
		event := &crash.Occurrence{Tags: pairs(pair.Name, unmarked(pair.Value))}
		got := redact.Error(job.TrackedError{Latest: event}).Latest.Tags[0]
		checkMasked(t, pair.Name+" is "+pair.Value, got.Name+" is "+got.Value)
	}
}
